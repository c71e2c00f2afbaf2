"""The steps of a job on files, as plain functions for Beam to wire up."""
