"""Times Lacunar beside its peers. Not part of the wheel."""
