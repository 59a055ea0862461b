package bench;

import java.time.Instant;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;

/** Spring Kafka in Spring Boot. It prints its count as meter.py does. */
@SpringBootApplication
public class Contender {
    public record Order(long id, double sent, String customer, String note) {}

    private static final AtomicLong seen = new AtomicLong();
    private static final Queue<Double> delays = new ConcurrentLinkedQueue<>();
    private static volatile double first;

    @Value("${style}")
    private String style;

    @KafkaListener(topics = "${topic}")
    void handle(ConsumerRecord<String, Order> record) throws InterruptedException {
        switch (style) {
            case "waiting" -> Thread.sleep(10);
            case "timing" -> delays.add(now() - record.value().sent());
            default -> {}
        }
        if (first == 0) {
            first = now();
        }
        seen.incrementAndGet();
    }

    /** Like the others, it does not wait for a commit's answer. */
    @Bean
    static ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> commits() {
        return container -> container.getContainerProperties().setSyncCommits(false);
    }

    private static double now() {
        var now = Instant.now();
        return now.getEpochSecond() + now.getNano() / 1e9;
    }

    public static void main(String[] arguments) throws InterruptedException {
        SpringApplication.run(Contender.class, arguments);
        while (true) {
            Thread.sleep(50);
            var line = new StringBuilder("MARK " + seen.get() + " " + now() + " " + first);
            for (Double delay; (delay = delays.poll()) != null; ) {
                line.append(' ').append(delay);
            }
            System.out.println(line);
        }
    }
}
