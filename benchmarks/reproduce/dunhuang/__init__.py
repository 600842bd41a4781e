"""The mural paper: Ciortan, George and Hardeberg (2021)."""
