"""The jobs and the command line. The command line is public, and nothing else here is."""
