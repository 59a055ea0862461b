package example;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.kafka.annotation.KafkaListener;

/** A plain Spring Boot consumer. Brokers, group, ack mode and concurrency all come from the environment. */
@SpringBootApplication
public class Shipping {
    @Value("${WORK_MILLIS:0}")
    private long workMillis;

    @KafkaListener(topics = "#{'${KAFKA_TOPICS}'.split(',')}")
    void ship(ConsumerRecord<String, String> order) throws InterruptedException {
        Thread.sleep(workMillis);
        IO.println("shipped " + order.partition() + " " + order.offset());
    }

    static void main(String[] arguments) {
        SpringApplication.run(Shipping.class, arguments);
    }
}
