// Sums a topic's orders by key with Kafka Streams, in RocksDB and exactly once.
//
// Its arguments are the broker, the topic, its number of records, the threads and a
// directory. Each line of input is a new application's id. The answer is a line of
// JSON: the totals, and the seconds from the first record until the last is committed.

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.Stores;

public class Totals {
    public record Order(long cents, String note) {}

    static final ObjectMapper JSON = new ObjectMapper();
    static final Serde<Order> ORDERS = Serdes.serdeFrom((topic, order) -> write(order), (topic, bytes) -> read(bytes));

    static byte[] write(Order order) {
        try {
            return JSON.writeValueAsBytes(order);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Order read(byte[] bytes) {
        try {
            return JSON.readValue(bytes, Order.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        try (var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", args[0]))) {
            for (String application; (application = input.readLine()) != null; ) {
                var settings = new Properties();
                settings.put(StreamsConfig.APPLICATION_ID_CONFIG, application);
                settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, args[0]);
                settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
                settings.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, args[3]);
                // About what memrt's caches of rows and blocks take together. The default is 10 MiB.
                settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 128L << 20);
                settings.put(StreamsConfig.STATE_DIR_CONFIG, args[4]);
                System.out.println(JSON.writeValueAsString(sum(admin, application, settings, args[1], Long.parseLong(args[2]))));
            }
        }
    }

    static Map<String, Object> sum(Admin admin, String application, Properties settings, String topic, long records) throws Exception {
        var seen = new LongAdder();
        var start = new AtomicLong();
        var builder = new StreamsBuilder();
        builder.stream(topic, Consumed.with(Serdes.String(), ORDERS))
            .peek((key, order) -> {
                if (start.get() == 0) {
                    start.compareAndSet(0, System.nanoTime());
                }
                seen.increment();
            })
            .groupByKey()
            .reduce(
                (sum, order) -> new Order(sum.cents() + order.cents(), order.note()),
                Materialized.<String, Order>as(Stores.persistentTimestampedKeyValueStore("totals")));
        try (var streams = new KafkaStreams(builder.build(), settings)) {
            streams.start();
            while (seen.sum() < records || committed(admin, application) < records) {
                if (!streams.state().isRunningOrRebalancing()) {
                    throw new IllegalStateException("Kafka Streams is " + streams.state());
                }
                Thread.sleep(10);
            }
            double seconds = (System.nanoTime() - start.get()) / 1e9;
            var totals = new HashMap<String, Order>();
            var store = streams.store(StoreQueryParameters.fromNameAndType("totals", QueryableStoreTypes.<String, Order>keyValueStore()));
            try (var rows = store.all()) {
                rows.forEachRemaining(row -> totals.put(row.key, row.value));
            }
            return Map.of("seconds", seconds, "totals", totals);
        }
    }

    static long committed(Admin admin, String group) throws Exception {
        return admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().values().stream()
            .mapToLong(position -> position == null ? 0 : position.offset()).sum();
    }
}
