#include "core/import/producers/producer.h"

namespace stallview {

std::span<const Producer> allProducers() {
    static const std::vector<Producer> producers = {
        mtiaProducer(),      ascendProducer(),     pytorchProducer(), onnxRuntimeProducer(),
        sageMakerProducer(), horovodProducer(),    xlaProducer(),     rocprofProducer(),
        bazelProducer(),     gpuRuntimeProducer(),
    };
    return producers;
}

} // namespace stallview
