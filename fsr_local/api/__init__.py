"""All that the interfaces can do. `fsr_local` itself exports the public names."""
