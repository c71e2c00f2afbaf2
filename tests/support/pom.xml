<project xmlns="http://maven.apache.org/POM/4.0.0">
  <!-- Only lists the jars of the broker that the tests start. -->
  <modelVersion>4.0.0</modelVersion>
  <groupId>scanveil</groupId>
  <artifactId>test-broker</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>4.4.0</version>
    </dependency>
  </dependencies>
</project>
