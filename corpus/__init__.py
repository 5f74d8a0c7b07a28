"""Running a model over many documents: faults, progress, resuming and several processes. The commands build on it."""
