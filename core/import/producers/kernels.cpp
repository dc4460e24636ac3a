#include "core/import/producers/producer.h"

namespace stallview {

std::span<const SliceRule> kernelRules() {
    using enum SliceRole;
    static const SliceRule kRules[] = {
        // Ascend and MTIA put their waits for events among the kernels of a stream.
        {"*", "(?i)(event|notify)_wait.*", state::Waiting, DeviceWait},
        {"*", "(?i)(event|notify)_(record|reset).*|PROFILING_(EN|DIS)ABLE", state::Span},

        {"*", ".*Pageable.*", state::Transfer, PageableCopy},
        {"*", "(?i)(memcpy|memset|memory_copy_|__amd_rocclr_(copy|fill)|dma_request|async-copy).*",
         state::Transfer},
        {"*",
         R"((?i).*([nrhx]ccl|mscc|hcom_|oneccl|(nv|roc)shmem|cross_device_reduce|multimem_|all_?reduce|all_?gather)"
         R"(|reduce_?scatter|all_?(to|2)_?all|quickreduce|(deep_?ep|dpsk::ep|mori::moe).*(dispatch|combine|notify)).*)",
         state::Communication},

        {"*", "(?i).*(attention|attn|fmha|flash_|sdpa|_mla_|mha_).*", state::Compute, Attention},
        {"*",
         "(?i).*(conv([^e]|$)|fprop|dgrad|wgrad|winograd|igemm_(fwd|bwd|wrw)|implicit_?gemm|im2col|"
         "im2d2col|col2im).*",
         state::Compute, Convolution},
        {"*",
         R"((?i).*(gemm|gemv|matmul|Cijk_|nvjet|xmma|wvSplitK|splitKreduce|(\b|_)(b|add)?mm(\b|_)).*)",
         state::Compute, MatrixMultiply},
        {"*", "(?i).*(reduc|norm|softmax|triton_(red|per)_|scan|pool|bn_[fb]w|topk|sort).*",
         state::Compute, Reduction},
        {"*",
         "(?i).*(elementwise|element_wise|pointwise|triton_poi_|multi_tensor_apply|act_and_mul|"
         "rotary|CatArray|OpTensor|loop_).*",
         state::Compute, ElementWise},
    };
    return kRules;
}

} // namespace stallview
