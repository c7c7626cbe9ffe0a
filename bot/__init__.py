"""The application: the graph, commands, job queue, settings and command line."""
