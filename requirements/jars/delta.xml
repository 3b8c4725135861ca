<!-- Delta Lake, for `python3 dev.py spark`. Spark brings what these depend on. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dbt_dedup</groupId>
  <artifactId>delta</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>io.delta</groupId><artifactId>delta-spark_4.1_2.13</artifactId><version>4.4.1</version></dependency>
    <dependency><groupId>io.delta</groupId><artifactId>delta-storage</artifactId><version>4.4.1</version></dependency>
    <dependency><groupId>io.delta</groupId><artifactId>delta-kernel-api</artifactId><version>4.4.1</version></dependency>
    <dependency><groupId>io.delta</groupId><artifactId>delta-kernel-defaults</artifactId><version>4.4.1</version></dependency>
    <dependency><groupId>io.delta</groupId><artifactId>delta-kernel-unitycatalog</artifactId><version>4.4.1</version></dependency>
    <dependency><groupId>io.unitycatalog</groupId><artifactId>unitycatalog-client</artifactId><version>0.6.0</version></dependency>
    <dependency><groupId>io.unitycatalog</groupId><artifactId>unitycatalog-hadoop</artifactId><version>0.6.0</version></dependency>
  </dependencies>
</project>
