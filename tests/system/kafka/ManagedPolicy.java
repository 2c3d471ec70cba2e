import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Refuses some settings as a managed cluster does, for topics of three partitions. */
public class ManagedPolicy implements CreateTopicPolicy {
    private static final List<String> FIXED =
        List.of("unclean.leader.election.enable", "segment.ms");

    @Override
    public void validate(RequestMetadata topic) {
        if (topic.numPartitions() == 3 && FIXED.stream().anyMatch(topic.configs()::containsKey))
            throw new PolicyViolationException("your plan does not allow that");
    }

    @Override
    public void configure(Map<String, ?> configs) {}

    @Override
    public void close() {}
}
