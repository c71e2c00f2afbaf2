"""Where data comes from and goes to: storage, sources, Kafka, and a job's workspace."""
