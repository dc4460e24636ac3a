#include "core/formats/chrome/simulation.h"

#include "core/base/units.h"

#include <array>
#include <fmt/format.h>
#include <random>

namespace stallview::chrome {
namespace {

constexpr Nanos kUs = kMicrosecond;
constexpr int kLayers = 12;
constexpr int kComputeStream = 7;
constexpr int kCollectiveStream = 20;

struct Operator {
    std::string_view forward;
    std::string_view inner;
    std::string_view backward;
    std::string_view kernel;
    Nanos cost = 0;
};

constexpr std::array<Operator, 4> kOperators = {{
    {"aten::conv2d", "aten::cudnn_convolution", "ConvolutionBackward0", "implicit_gemm", 900 * kUs},
    {"aten::batch_norm", "aten::cudnn_batch_norm", "BatchNormBackward0", "batch_norm", 380 * kUs},
    {"aten::relu", "aten::clamp_min", "ReluBackward0", "elementwise_kernel", 260 * kUs},
    {"aten::linear", "aten::addmm", "AddmmBackward0", "sgemm_128x64", 700 * kUs},
}};

class Dice {
public:
    explicit Dice(std::uint64_t seed) : m_engine(seed) {}
    /// The standard distributions differ between libraries.
    Nanos between(Nanos low, Nanos high) {
        return low + static_cast<Nanos>(m_engine() % static_cast<std::uint64_t>(high - low + 1));
    }

private:
    std::mt19937_64 m_engine;
};

/// How long each fault holds up one step; 0 if it does not strike.
struct Delays {
    Nanos loader = 0;
    Nanos python = 0;
    Nanos synchronisation = 0;
    Nanos copy = 0;
};

/// A collective that has been launched, and starts once its gradients are ready.
struct Bucket {
    Nanos ready = 0;
    int correlation = 0;
};

class SimulatedRank {
public:
    SimulatedRank(const TrainingPlan& plan, int rank)
        : m_dice(plan.seed * 1009 + static_cast<unsigned>(rank)), m_gpu(rank),
          m_pid(4100 + 10 * rank), m_thread(m_pid), m_percent(rank == plan.slowRank ? 140 : 100) {
        m_json = fmt::format(
            R"({{"schemaVersion":1,"traceName":"simulated training run","baseTimeNanoseconds":{},)"
            R"("distributedInfo":{{"backend":"nccl","rank":{},"world_size":{}}},"traceEvents":[)",
            1'735'732'800 * kSecond + m_dice.between(0, plan.clockError), rank, plan.ranks);
        name("process", m_gpu, 0, fmt::format("GPU {}", m_gpu));
        name("thread", m_gpu, kComputeStream, "stream 7");
        name("thread", m_gpu, kCollectiveStream, "stream 20");
        name("process", m_pid, 0, "python");
        name("thread", m_pid, m_pid, "main");
        name("thread", m_pid, m_pid + 1, "pt_autograd");
        add(R"("ph":"M","name":"thread_sort_index","pid":{},"tid":{},"args":{{"sort_index":1}})",
            m_gpu, kCollectiveStream);
    }

    void forwardAndBackward(const Delays& delays) {
        m_stepStart = m_now;
        const Nanos load = advance(5 * kUs);
        const Nanos stack = advance(100 * kUs + delays.loader * 9 / 10);
        host("cpu_op", "aten::stack", stack, advance(150 * kUs + delays.loader / 10));
        host("user_annotation", "enumerate(DataLoader)#__next__", load, advance(20 * kUs));
        const Nanos copy = advance(10 * kUs);
        runOnGpu("gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", call("cudaMemcpyAsync"),
                 10 * kUs + delays.copy);
        host("cpu_op", "aten::to", copy, advance(10 * kUs));

        const Nanos forward = advance(10 * kUs);
        for (int layer = 0; layer < kLayers; ++layer) {
            const Operator& op = kOperators[static_cast<std::size_t>(layer) % kOperators.size()];
            operate(op.forward, op.inner, op.kernel, op.cost);
        }
        host("python_function", "model.py(41): forward", forward, advance(10 * kUs));
        memory(6);
        hold("python_function", "metrics.py(88): update", delays.python);
        hold("cuda_runtime", "cudaStreamSynchronize", delays.synchronisation);
        operate("aten::cross_entropy_loss", "aten::nll_loss", "nll_loss_forward", 300 * kUs);
        backward();
    }

    [[nodiscard]] std::size_t bucketCount() const { return m_buckets.size(); }
    [[nodiscard]] Nanos joins(std::size_t bucket) const {
        return std::max(m_buckets[bucket].ready, m_collectivesDone) + 4 * kUs;
    }
    void reduce(std::size_t bucket, Nanos end) {
        end += m_dice.between(0, 3 * kUs);
        device("kernel", "ncclDevKernel_AllReduce_Sum_f32_RING_LL", kCollectiveStream,
               {joins(bucket), end}, m_buckets[bucket].correlation);
        m_collectivesDone = end;
    }

    void optimise(int step) {
        const Nanos gradients = m_gpuFree = std::max(m_gpuFree, m_collectivesDone);
        const Nanos start = advance(10 * kUs);
        for (int i = 0; i < 3; ++i)
            operate("aten::_foreach_add_", "aten::add_", "multi_tensor_apply_kernel", 600 * kUs);
        host("user_annotation", "Optimizer.step#SGD.step", start, advance(10 * kUs));
        // Reading the loss keeps the host from running more than a step ahead.
        const Nanos wait = advance(5 * kUs);
        m_now = std::max(m_now, gradients);
        host("cuda_runtime", "cudaEventSynchronize", wait, advance(8 * kUs));
        memory(2);
        host("user_annotation", fmt::format("ProfilerStep#{}", step), m_stepStart,
             advance(5 * kUs));
    }

    [[nodiscard]] std::string json() const { return m_json + "\n]}\n"; }

private:
    void backward() {
        m_buckets.clear();
        m_thread = m_pid + 1;
        for (int layer = kLayers; layer-- > 0;) {
            const Operator& op = kOperators[static_cast<std::size_t>(layer) % kOperators.size()];
            operate("autograd::engine::evaluate_function", op.backward,
                    std::string(op.kernel) + "_backward", op.cost * 3 / 2);
            if (layer % 3 == 0 && layer > 0) {
                const int correlation = call("cudaLaunchKernel");
                m_buckets.push_back({std::max(m_now, m_gpuFree), correlation});
            }
        }
        m_thread = m_pid;
    }

    void operate(std::string_view outer, std::string_view inner, std::string_view kernel,
                 Nanos cost) {
        const Nanos outerStart = advance(40 * kUs);
        const Nanos innerStart = advance(25 * kUs);
        advance(60 * kUs);
        const int correlation = call("cudaLaunchKernel");
        runOnGpu("kernel", kernel, correlation,
                 cost * m_percent / 100 * m_dice.between(980, 1020) / 1000);
        host("cpu_op", inner, innerStart, advance(30 * kUs));
        host("cpu_op", outer, outerStart, advance(20 * kUs));
    }

    /// Keeps the host in one slice until the GPU has been idle for `delay`.
    void hold(std::string_view category, std::string_view name, Nanos delay) {
        if (delay == 0)
            return;
        const Nanos start = advance(5 * kUs);
        m_now = std::max(m_now, m_gpuFree);
        host(category, name, start, advance(delay));
    }

    int call(std::string_view function) {
        const Nanos start = advance(3 * kUs);
        const int id = ++m_correlation;
        span("cuda_runtime", function, m_pid, m_thread, {start, advance(12 * kUs)},
             fmt::format(R"("correlation":{})", id));
        flow('s', m_pid, m_thread, start, id);
        return id;
    }

    void runOnGpu(std::string_view category, std::string_view name, int correlation, Nanos cost) {
        const Nanos start = std::max(m_now, m_gpuFree) + m_dice.between(kUs, 4 * kUs);
        m_gpuFree = start + cost;
        device(category, name, kComputeStream, {start, m_gpuFree}, correlation);
    }

    void device(std::string_view category, std::string_view name, int stream, TimeRange range,
                int correlation) {
        span(
            category, name, m_gpu, stream, range,
            fmt::format(R"("correlation":{},"device":{},"stream":{})", correlation, m_gpu, stream));
        flow('f', m_gpu, stream, range.begin, correlation);
    }

    void host(std::string_view category, std::string_view name, Nanos start, Nanos end) {
        span(category, name, m_pid, m_thread, {start, end}, {});
    }

    void span(std::string_view category, std::string_view name, int pid, int tid, TimeRange range,
              std::string_view arguments) {
        add(R"("ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}})",
            category, name, pid, tid, formatScaled(range.begin, 3), formatScaled(range.length(), 3),
            arguments);
    }

    void flow(char phase, int pid, int tid, Nanos time, int id) {
        add(R"("ph":"{}","cat":"ac2g","name":"ac2g","pid":{},"tid":{},"ts":{},"id":{},"bp":"e")",
            phase, pid, tid, formatScaled(time, 3), id);
    }

    void memory(int gibibytes) {
        add(R"("ph":"C","name":"memory","pid":{},"ts":{},"args":{{"GiB":{}}})", m_gpu,
            formatScaled(m_gpuFree, 3), gibibytes);
    }

    void name(std::string_view what, int pid, int tid, std::string_view text) {
        add(R"("ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":"{}"}})", what, pid, tid,
            text);
    }

    template <class... Arguments>
    void add(std::string_view members, const Arguments&... arguments) {
        m_json += m_json.ends_with('[') ? "\n{" : ",\n{";
        m_json += fmt::format(fmt::runtime(members), arguments...);
        m_json += '}';
    }

    /// Moves the host's clock on by about `duration`.
    Nanos advance(Nanos duration) { return m_now += duration * m_dice.between(90, 110) / 100; }

    Dice m_dice;
    int m_gpu;
    int m_pid;
    int m_thread;
    int m_percent;
    std::string m_json;
    Nanos m_now = 0;
    Nanos m_stepStart = 0;
    Nanos m_gpuFree = 0;
    Nanos m_collectivesDone = 0;
    int m_correlation = 0;
    std::vector<Bucket> m_buckets;
};

} // namespace

std::vector<std::string> simulateTraining(const TrainingPlan& plan) {
    Dice dice(plan.seed);
    std::vector<SimulatedRank> ranks;
    ranks.reserve(static_cast<std::size_t>(plan.ranks));
    for (int rank = 0; rank < plan.ranks; ++rank)
        ranks.emplace_back(plan, rank);
    for (int step = 1; step <= plan.steps && !ranks.empty(); ++step) {
        const auto delay = [&](bool planned, int phase, Nanos longest) {
            return planned && step > 1 && step % 3 == phase ? dice.between(longest / 3, longest)
                                                            : 0;
        };
        const Delays delays{delay(plan.slowLoader, 2, 30 * kMillisecond),
                            delay(plan.slowPython, 1, 9 * kMillisecond),
                            delay(plan.synchronises, 0, 6 * kMillisecond),
                            delay(plan.largeCopies, 0, 5 * kMillisecond)};
        for (SimulatedRank& rank : ranks)
            rank.forwardAndBackward(delays);
        for (std::size_t bucket = 0; bucket < ranks[0].bucketCount(); ++bucket) {
            Nanos last = 0;
            for (const SimulatedRank& rank : ranks)
                last = std::max(last, rank.joins(bucket));
            const Nanos cost = dice.between(900 * kUs, 1200 * kUs) * (plan.slowNetwork ? 5 : 1);
            for (SimulatedRank& rank : ranks)
                rank.reduce(bucket, last + cost);
        }
        for (SimulatedRank& rank : ranks)
            rank.optimise(step);
    }
    std::vector<std::string> files;
    files.reserve(ranks.size());
    for (const SimulatedRank& rank : ranks)
        files.push_back(rank.json());
    return files;
}

} // namespace stallview::chrome
