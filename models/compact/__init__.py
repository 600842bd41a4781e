"""The small networks that ship in the wheel: two restorers and the overtext finder."""
