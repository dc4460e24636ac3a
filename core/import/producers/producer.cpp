#include "core/import/producers/producer.h"

namespace stallview {

std::span<const Producer> allProducers() {
    static const std::vector<Producer> producers = {
        // These come first, since they refine what PyTorch and XLA say of the same slices.
        nsightProducer(),     rocpdProducer(),       rocprofSystemsProducer(), pythonProducer(),
        glooProducer(),       jaxProducer(),         mtiaProducer(),           ascendProducer(),
        pytorchProducer(),    onnxRuntimeProducer(), sageMakerProducer(),      horovodProducer(),
        xlaProducer(),        rocprofProducer(),     bazelProducer(),          ninjaProducer(),
        clangProducer(),      cmakeProducer(),       vizTracerProducer(),      mpiProducer(),
        rayProducer(),        dfTracerProducer(),    browserProducer(),        androidProducer(),
        gpuRuntimeProducer(),
    };
    return producers;
}

} // namespace stallview
