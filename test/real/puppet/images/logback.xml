<configuration>
    <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
        <encoder><pattern>%d %p %c{0}: %m%n</pattern></encoder>
    </appender>
    <root level="info"><appender-ref ref="console"/></root>
</configuration>
