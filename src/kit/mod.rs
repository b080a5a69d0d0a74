//! Ready-made systems, built on the public core.
