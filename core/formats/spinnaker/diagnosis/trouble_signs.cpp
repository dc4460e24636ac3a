#include "core/formats/spinnaker/diagnosis/trouble_signs.h"

namespace stallview::spinnaker {
namespace {

constexpr auto kProblem = Finding::Severity::Problem;
constexpr auto kWarning = Finding::Severity::Warning;
constexpr auto kInformation = Finding::Severity::Information;

constexpr std::string_view kSlowDown =
    "Raise the time scale factor, or put fewer neurons on a core.";
constexpr std::string_view kSpreadTraffic =
    "Raise the time scale factor, or lower the firing rates.";
constexpr std::string_view kRoutingFault = "Check the keys and routes that these cores use.";
constexpr std::string_view kLiveFault = "Check the live input or output that uses these cores.";
constexpr std::string_view kClipped = "Values were clipped to the fixed-point range.";

constexpr TroubleSign kSigns[] = {
    {Scope::Core, "Times_the_timer_tic_over_ran", kProblem, "Time steps overran their tick",
     "The results are probably wrong.", kSlowDown},
    {Scope::Router, "Missed_For_Reinjection", kProblem, "Dropped packets were lost",
     "They were dropped faster than the monitor could catch them.", kSpreadTraffic},
    {Scope::Router, "Reinjection_Overflows", kProblem, "Packets were lost in reinjection",
     "The queue of packets to send again was full.", kSpreadTraffic},
    {Scope::Core, "Times_the_input_buffer_lost_packets", kProblem, "Input buffers lost spikes", "",
     kSlowDown},
    {Scope::Core, "Number_of_late_spikes", kProblem, "Spikes arrived late", "", kSlowDown},
    {Scope::Core, "Skipped synapses", kProblem, "Synapses were skipped",
     "Their spikes came later than their delay allows.", kSlowDown},
    {Scope::Core, "Times_a_time_step_was_skipped", kProblem, "Time steps were skipped", "",
     kSlowDown},
    {Scope::Core, "Times_the_transfer_did_not_complete_in_time", kProblem,
     "Transfers missed their time step", "", kSlowDown},
    {Scope::Core, "invalid_key_count", kProblem, "Delay cores dropped spikes with unknown keys", "",
     kRoutingFault},
    {Scope::Core, "invalid_neuron_count", kProblem, "Delay cores dropped spikes of unknown neurons",
     "", kRoutingFault},
    {Scope::Core, "saturation_count", kProblem, "Delay cores dropped spikes of a burst",
     "A neuron fired more often in one time step than the core can count.",
     "Lower the firing rate, or shorten the time step."},
    {Scope::Router, "Error status", kProblem, "Routers reported an error status",
     "This can be a hardware fault.",
     "Run on another board, and report this one if the error stays with it.", false},
    {Scope::Router, "Dropped_Multicast_Packets", kWarning, "Routers dropped spikes",
     "The network was congested; reinjection may have rescued them.", kSpreadTraffic},
    {Scope::Router, "Dropped_Multicast_Packets_via_local_transmission", kWarning,
     "Cores sent spikes that had no route", "Their keys match no entry of the chip's table.",
     kRoutingFault},
    {Scope::Router, "Dumped_from_a_Link", kWarning, "Links refused packets",
     "Each retry counts again.",
     "Check any external device on the link, or else raise the time scale factor."},
    {Scope::Router, "Dumped_from_a_processor", kWarning, "Cores refused packets",
     "Each retry counts again.", kSlowDown},
    {Scope::Router, "Dropped_FR_Packets", kWarning, "Routers dropped fixed-route packets",
     "These carry data that is being extracted.", "Check that the recorded data is complete."},
    {Scope::Core, "Late spikes", kWarning, "Spikes reached their synapses in a later time step",
     "That changes the results only where a spike is later than its synapse's delay.", kSlowDown},
    {Scope::Core, "Invalid Master Pop hits", kWarning,
     "Cores received spikes that they have no synapses for", "", kRoutingFault},
    {Scope::Core, "Max_number_of_times_timer_tic_over_ran", kWarning,
     "Cores fell whole ticks behind", "", kSlowDown, false},
    {Scope::Core, "Times_the_transmission_of_spikes_overran", kWarning,
     "Sending spikes was blocked", "", kSlowDown},
    {Scope::Core, "Number_of_times_the_tdma_fell_behind", kWarning,
     "Cores missed their slots for sending", "", kSlowDown},
    {Scope::Core, "Times_the_callback_queue_was_overloaded", kWarning, "Callback queues filled", "",
     kSlowDown},
    {Scope::Core, "Times_the_dma_queue_was_overloaded", kWarning, "DMA queues filled", "",
     kSlowDown},
    {Scope::Core, "Times_the_user_queue_was_overloaded", kWarning, "User queues filled", "",
     kSlowDown},
    {Scope::Core, "Times_the_background_queue_overloaded", kWarning, "Background queues filled", "",
     kSlowDown},
    {Scope::Core, "Max_backgrounds_queued", kWarning, "Background work piled up", "", kSlowDown,
     false, 1},
    {Scope::Core, "Times_synaptic_weights_have_saturated", kWarning, "Synaptic weights saturated",
     kClipped, "Raise spikes_per_second or ring_buffer_sigma in the cfg file."},
    {Scope::Core, "Times_plastic_synaptic_weights_have_saturated", kWarning,
     "Plastic weights saturated", kClipped,
     "Check the largest weight that the plasticity rule allows."},
    {Scope::Core, "Late_packets", kWarning, "Live packets arrived late", "", kLiveFault},
    {Scope::Core, "Incorrect_keys", kWarning, "Live packets had wrong keys", "", kLiveFault},
    {Scope::Core, "Incorrect_packets", kWarning, "Live packets were malformed", "", kLiveFault},
    {Scope::Core, "lost_packets_with_payload", kWarning, "Live packets with a payload were lost",
     "", kLiveFault},
    {Scope::Core, "lost_packets_without_payload", kWarning,
     "Live packets without a payload were lost", "", kLiveFault},
    {Scope::Core, "Number of failed pop table searches", kInformation,
     "Cores looked up spikes in vain", "That costs them time and loses nothing.", ""},
    {Scope::Core, "N bit fields not able to be read into DTCM", kInformation,
     "Spike filters did not fit in memory", "The cores then fetch synapses that they do not need.",
     "Put fewer neurons on a core."},
    {Scope::Router, "default_routed_external_multicast_packets", kInformation,
     "Spikes took the default route",
     "That is a fault only if the routing tables were not meant to use it.", ""},
};

} // namespace

std::span<const TroubleSign> troubleSigns() {
    return kSigns;
}

} // namespace stallview::spinnaker
