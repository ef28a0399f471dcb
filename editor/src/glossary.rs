//! Definitions of networking and storage terms, for a customer who is new to them.

/// The glossary. Each entry has a term, the lower-case prefix of the words that refer to it, and
/// its meaning.
pub const TERMS: [(&str, &str, &str); 36] = [
    (
        "Adaptive routing",
        "adaptive",
        "Switches send each packet by the least busy path. The NICs must accept packets out of \
         order.",
    ),
    (
        "All-reduce",
        "all-reduce",
        "GPUs add up their gradients, and each gets the sum. It runs in every training step.",
    ),
    (
        "All-to-all",
        "all-to-all",
        "Every GPU sends a part to every other, as expert-parallel models do. It loads the \
         spines most.",
    ),
    (
        "Bisection",
        "bisection",
        "The bandwidth from one half of the hosts to the other half, with all sending at once.",
    ),
    (
        "Breakout",
        "breakout",
        "One physical port run as several slower links, such as 800G as 2 × 400G.",
    ),
    (
        "Bubble",
        "bubble",
        "The time that a pipeline's stages stand idle while it fills and drains.",
    ),
    (
        "Bus bandwidth",
        "bus bandwidth",
        "A collective's rate as NCCL reports it, scaled so that it compares with a link's speed.",
    ),
    (
        "Checkpoint",
        "checkpoint",
        "A job's whole state, written to storage so that it can restart.",
    ),
    (
        "DCQCN",
        "dcqcn",
        "Congestion control for RoCE: senders slow down when switches mark their packets.",
    ),
    (
        "Decode",
        "decode",
        "Generating an answer, one token at a time. The speed of memory limits it.",
    ),
    (
        "ECMP",
        "ecmp",
        "Equal-cost multipath: each flow keeps one path, chosen by a hash, so some paths get more \
         flows than others.",
    ),
    (
        "ECN",
        "ecn",
        "Explicit congestion notification: a switch marks packets when its queue grows, to tell \
         senders to slow down.",
    ),
    (
        "Flowlet",
        "flowlet",
        "A burst within a flow. Each can take another path without reordering packets.",
    ),
    (
        "FSDP",
        "fsdp",
        "Each GPU holds a share of the weights, and gathers a layer's just before it needs them.",
    ),
    (
        "Goodput",
        "goodput",
        "The share of time spent on useful work, after checkpoints, restarts and repeated work.",
    ),
    ("HBM", "hbm", "High-bandwidth memory, on the GPU itself."),
    (
        "Homing",
        "homing",
        "How many leaves one host's ports are spread over. With two, the host survives the loss \
         of one leaf.",
    ),
    ("Incast", "incast", "Many senders to one receiver at once."),
    (
        "KV cache",
        "kv",
        "What a model keeps of each token that it has read, so as not to compute it again.",
    ),
    (
        "Leaf and spine",
        "spine",
        "Hosts plug into leaves, and spines join the leaves. A core joins the spines of \
         several pods.",
    ),
    (
        "MFU",
        "mfu",
        "Model FLOPS utilisation: the model's operations as a share of the GPUs' peak.",
    ),
    (
        "Mixture of experts",
        "expert",
        "A model that sends each token to a few of many blocks, which may be on other GPUs.",
    ),
    (
        "Oversubscription",
        "oversubscri",
        "A switch's downlink bandwidth divided by its uplink bandwidth. At 1:1 every host can \
         send at line rate. A switch with more uplink than downlink is shown as < 1:1.",
    ),
    (
        "PFC",
        "pfc",
        "Priority flow control: a congested switch pauses its neighbour instead of dropping \
         packets. A pause can spread to other flows.",
    ),
    (
        "Physical port",
        "physical port",
        "The socket for one transceiver or cable end, such as an OSFP port. With a breakout, it \
         carries several links.",
    ),
    (
        "Plane",
        "plane",
        "A separate copy of a fabric. Every host has links to each.",
    ),
    (
        "Pod",
        "pod",
        "The leaves that share one set of spines, in a fabric of three tiers.",
    ),
    (
        "Prefill",
        "prefill",
        "Reading a prompt, all at once. It makes the KV cache and the first token.",
    ),
    (
        "Queue pair",
        "queue pair",
        "One RDMA connection. More of them spread traffic over more paths.",
    ),
    (
        "Rail",
        "rail",
        "The same GPU position in every server. In a rail-optimised fabric, the ports of one rail \
         connect to the same leaf.",
    ),
    (
        "Recomputation",
        "recomput",
        "Computing activations again in the backward pass, to save the memory that would keep them.",
    ),
    (
        "RoCE",
        "roce",
        "RDMA over Ethernet: NICs move data between hosts' memory without using the CPU.",
    ),
    (
        "Scalable unit",
        "scalable unit",
        "The building block of a rail-optimised fabric: a set of servers and the leaves that \
         serve their rails.",
    ),
    (
        "Scale-up",
        "scale-up",
        "The links between GPUs inside a server or a rack, such as NVLink.",
    ),
    (
        "SHARP",
        "sharp",
        "In-network reduction: the switches sum an all-reduce's data, so that it crosses each \
         link once.",
    ),
    (
        "Stranded",
        "stranded",
        "Running, but with no path to the rest of the job.",
    ),
];

/// Returns the definitions of the terms that a label mentions, one to a line.
pub fn definitions_in(label: &str) -> Option<String> {
    let label = label.to_lowercase();

    let mut definitions = Vec::new();
    for (term, prefix, meaning) in TERMS {
        if has_word_starting_with(&label, prefix) {
            definitions.push(format!("{term}: {meaning}"));
        }
    }

    if definitions.is_empty() {
        return None;
    }
    Some(definitions.join("\n"))
}

/// Whether a prefix starts any word of a text, so that `rail` matches `rails` and not `trail`.
fn has_word_starting_with(text: &str, prefix: &str) -> bool {
    text.match_indices(prefix)
        .any(|(start, _)| !text[..start].ends_with(char::is_alphanumeric))
}
