<!-- Beam's Flink runner as one jar. scanveil adds a job's graph to it and uploads it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>scanveil</groupId>
  <artifactId>beam-flink-runner</artifactId>
  <version>1</version>

  <properties>
    <!-- Equal to apache-beam in pyproject.toml. -->
    <beam.version>2.77.0</beam.version>
    <flink.minor>1.20</flink.minor>
    <out>${project.basedir}/../../build/flink/maven</out>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-runners-flink-${flink.minor}</artifactId>
      <version>${beam.version}</version>
      <exclusions>
        <!-- The cluster has its own Flink and its own logging. -->
        <exclusion><groupId>org.apache.flink</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.slf4j</groupId><artifactId>*</artifactId></exclusion>
        <!-- Google Cloud's clients would double what each job uploads. -->
        <exclusion>
          <groupId>org.apache.beam</groupId>
          <artifactId>beam-sdks-java-extensions-google-cloud-platform-core</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <directory>${out}</directory>
    <finalName>beam-flink-runner</finalName>
    <sourceDirectory>java</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <release>11</release>
          <proc>none</proc>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>shade</goal></goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <filters>
                <filter>
                  <!-- The folder `java` has this class's replacement. -->
                  <artifact>org.apache.beam:beam-runners-java-fn-execution</artifact>
                  <excludes><exclude>**/ExternalEnvironmentFactory$Provider.class</exclude></excludes>
                </filter>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/*.SF</exclude>
                    <exclude>META-INF/*.DSA</exclude>
                    <exclude>META-INF/*.RSA</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <!-- Beam finds its translators and coders through service files. -->
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
