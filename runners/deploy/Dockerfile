# The worker pool, and the command line that submits jobs. Build it from the repository's root:
#   docker build -f runners/deploy/Dockerfile -t scanveil .

FROM maven:3-eclipse-temurin-17 AS jar
COPY runners/deploy/pom.xml /src/pom.xml
COPY runners/deploy/java /src/java
RUN mvn --quiet --batch-mode --file /src/pom.xml -Dout=/out package

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends tesseract-ocr tesseract-ocr-por \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md /src/
COPY schemas /src/schemas
COPY transforms /src/transforms
COPY runners /src/runners
COPY pipelines /src/pipelines
RUN pip install --no-cache-dir '/src[kafka]' && rm -rf /src

# The default model and tokenizer go into the image, so that no worker needs the network.
ENV HF_HOME=/opt/models
RUN scanveil fetch && chmod -R a+rX /opt/models

COPY --from=jar /out/beam-flink-runner.jar /opt/beam-flink-runner.jar
# PyTorch asks for a user name, which the compose file's numeric user lacks.
ENV HF_HUB_OFFLINE=1 SCANVEIL_FLINK_JAR=/opt/beam-flink-runner.jar HOME=/tmp USER=scanveil
USER 1000:1000
CMD ["python", "-m", "scanveil.runners.flink_workers"]
