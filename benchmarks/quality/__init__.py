"""Measures the bundled restorers on real and synthetic images. Not part of the wheel."""
