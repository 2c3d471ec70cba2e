import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Emits one event, and prints its id once Kafka has it. Needs org.apache.kafka:kafka-clients.
 *
 * <p>It uses the CloudEvents form: id, type and account are headers, and the body is left as it is.
 */
public class Emit {
    public static void main(String[] args) throws ExecutionException, InterruptedException {
        if (args.length != 3) {
            System.err.println("usage: java -cp JARS Emit.java BROKERS TOPIC ACCOUNT");
            System.exit(1);
        }
        Map<String, Object> config = Map.of(
            "bootstrap.servers", args[0],
            "acks", "all",
            "enable.idempotence", true);
        String id = "evt_" + UUID.randomUUID();
        var event = new ProducerRecord<String, String>(args[1], "{\"data\": {\"from\": \"Java\"}}");
        event.headers()
            .add("ce_id", id.getBytes(UTF_8))
            .add("ce_type", "invoice.paid".getBytes(UTF_8))
            .add("ce_accountid", args[2].getBytes(UTF_8));

        var text = new StringSerializer();
        try (var producer = new KafkaProducer<>(config, text, text)) {
            // Throws unless Kafka has acknowledged it. Then emit it again, under the same id.
            producer.send(event).get();
        }
        System.out.println(id);
    }
}
