//! The runtime image and the built-in Go packages.
