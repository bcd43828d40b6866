"""Parameters, the running kernel, papermill and the exporter."""
