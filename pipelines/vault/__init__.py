"""The jobs on a state folder: reveal, export, forget, rotate and import."""
