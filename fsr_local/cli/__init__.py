"""The `fsr` command. Commands import what they need when they run, so that `fsr --help` stays quick."""
