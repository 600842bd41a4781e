"""The four steps that make a palimpsest (background, undertext, overtext, noise), and the tools they share."""
