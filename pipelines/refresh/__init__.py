"""`scanveil refresh`: a training set that follows its inputs."""
