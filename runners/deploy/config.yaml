# Flink's settings for scanveil. Addresses are given where each process is started.

# Python's memory is outside these budgets. Flink itself only moves small elements.
jobmanager.memory.process.size: 1600m
taskmanager.memory.process.size: 2g
# Each job loads Beam's classes anew.
jobmanager.memory.jvm-metaspace.size: 512m
taskmanager.memory.jvm-metaspace.size: 512m

# One Python process, with its own copy of the model, runs for each slot.
taskmanager.numberOfTaskSlots: 2
taskmanager.load-balance.mode: SLOTS

# A batch job from Beam cannot set this for itself. It has to outlast the 50 seconds that Flink
# may take to give up on a lost machine.
restart-strategy.type: fixed-delay
restart-strategy.fixed-delay.attempts: 15
restart-strategy.fixed-delay.delay: 5 s

# Every edge of the graph is a blocking shuffle. At 512 buffers each, they would not fit.
taskmanager.network.sort-shuffle.min-buffers: 32

# Only a stream writes here: its latest names, encrypted. All of Flink's processes have to reach it.
# Without a shared folder, give s3://BUCKET/PATH and load Flink's plugin flink-s3-fs-presto.
execution.checkpointing.dir: file:///checkpoints

# Jobs are submitted by uploading a jar.
web.submit.enable: true

# Flink 1.20 reaches into these on Java 17.
env.java.opts.all: >-
  --add-exports=java.base/sun.net.util=ALL-UNNAMED
  --add-exports=java.rmi/sun.rmi.registry=ALL-UNNAMED
  --add-opens=java.base/java.io=ALL-UNNAMED
  --add-opens=java.base/java.lang=ALL-UNNAMED
  --add-opens=java.base/java.lang.reflect=ALL-UNNAMED
  --add-opens=java.base/java.net=ALL-UNNAMED
  --add-opens=java.base/java.nio=ALL-UNNAMED
  --add-opens=java.base/java.text=ALL-UNNAMED
  --add-opens=java.base/java.time=ALL-UNNAMED
  --add-opens=java.base/java.util=ALL-UNNAMED
  --add-opens=java.base/java.util.concurrent=ALL-UNNAMED
  --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED
  --add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED
  --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
