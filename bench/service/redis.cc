// A queue filled and emptied in batches over loopback, beside a sorted set of Redis.
#include <hearth/queue.h>
#include <hiredis/hiredis.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "bench/check.h"
#include "bench/service/service.h"
#include "bench/structures/draws.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

constexpr double kTargetOverRedis = 10;
constexpr size_t kBatchEntries = 1000;
constexpr int kQueueRepetitions = 3;

// The entries, in the order in which they came out.
struct Drained {
  double in_seconds = 0;
  double out_seconds = 0;
  std::vector<uint64_t> entries;

  double seconds() const { return in_seconds + out_seconds; }
};

Drained RunOnHearth(const Client& client, const std::vector<uint64_t>& entries) {
  std::vector<uint32_t> keys(entries.size());
  std::vector<uint32_t> payloads(entries.size());
  std::ranges::transform(entries, keys.begin(), KeyOf);
  std::ranges::transform(entries, payloads.begin(), PayloadOf);
  const auto queue = Must(Queue<uint32_t>::Create(client));
  Drained drained;
  drained.entries.reserve(entries.size());
  const Stopwatch stopwatch;
  for (size_t first = 0; first < entries.size(); first += kBatchEntries) {
    Must(queue.Insert(absl::MakeConstSpan(keys).subspan(first, kBatchEntries),
                      absl::MakeConstSpan(payloads).subspan(first, kBatchEntries)));
  }
  drained.in_seconds = stopwatch.Seconds();
  for (size_t first = 0; first < entries.size(); first += kBatchEntries) {
    const auto batch = Must(queue.DeleteMin(kBatchEntries));
    for (size_t row = 0; row < batch.keys.size(); ++row) {
      drained.entries.push_back(Entry(batch.keys[row], batch.payloads[row]));
    }
  }
  drained.out_seconds = stopwatch.Seconds() - drained.in_seconds;
  return drained;
}

int FreeLoopbackPort() {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (probe < 0 || bind(probe, generic, size) != 0 || getsockname(probe, generic, &size) != 0) {
    Fail("cannot find a free port");
  }
  close(probe);
  return ntohs(address.sin_port);
}

// A server of its own, which keeps nothing on disk.
class Redis {
 public:
  explicit Redis(const std::filesystem::path& program)
      : server_(program, {"--bind", "127.0.0.1", "--port", absl::StrCat(port_), "--save", "",
                          "--appendonly", "no"}) {
    for (std::string line; !absl::StrContains(line, "Ready to accept");) {
      line = server_.ReadLine();
      if (const size_t at = line.find(" version="); at != std::string::npos) {
        version_ = line.substr(at + 9, line.find(',', at) - at - 9);
      }
    }
    connection_.reset(redisConnect("127.0.0.1", port_));
    if (connection_ == nullptr || connection_->err != 0) Fail("cannot connect to Redis");
  }

  const std::string& version() const { return version_; }

  // The commands are encoded off the clock, and the replies decoded off it.
  Drained Run(const std::vector<uint64_t>& entries) {
    std::vector<std::string> adds;
    for (size_t first = 0; first < entries.size(); first += kBatchEntries) {
      std::vector<std::string> words{"ZADD", "queue"};
      for (const uint64_t entry : absl::MakeConstSpan(entries).subspan(first, kBatchEntries)) {
        // Big-endian, so that members with one score sort as payloads do.
        const uint32_t member = htonl(PayloadOf(entry));
        words.push_back(absl::StrCat(KeyOf(entry)));
        words.emplace_back(reinterpret_cast<const char*>(&member), sizeof member);
      }
      adds.push_back(Encode(words));
    }
    const std::string pop = Encode({"ZPOPMIN", "queue", absl::StrCat(kBatchEntries)});
    std::vector<Reply> popped(adds.size());
    Drained drained;
    const Stopwatch stopwatch;
    for (const std::string& add : adds) Exchange(add);
    drained.in_seconds = stopwatch.Seconds();
    for (Reply& reply : popped) reply = Exchange(pop);
    drained.out_seconds = stopwatch.Seconds() - drained.in_seconds;
    for (const Reply& reply : popped) {
      for (size_t i = 0; i + 1 < reply->elements; i += 2) {
        uint32_t member = 0;
        std::memcpy(&member, reply->element[i]->str, sizeof member);
        drained.entries.push_back(Entry(std::stoul(reply->element[i + 1]->str), ntohl(member)));
      }
    }
    return drained;
  }

 private:
  struct Free {
    void operator()(redisReply* reply) const { freeReplyObject(reply); }
    void operator()(redisContext* connection) const { redisFree(connection); }
  };
  using Reply = std::unique_ptr<redisReply, Free>;

  static std::string Encode(const std::vector<std::string>& words) {
    std::string command = absl::StrCat("*", words.size(), "\r\n");
    for (const std::string& word : words) {
      absl::StrAppend(&command, "$", word.size(), "\r\n", word, "\r\n");
    }
    return command;
  }

  Reply Exchange(const std::string& command) {
    void* received = nullptr;
    if (redisAppendFormattedCommand(connection_.get(), command.data(), command.size()) !=
            REDIS_OK ||
        redisGetReply(connection_.get(), &received) != REDIS_OK) {
      Fail("Redis: ", connection_->errstr);
    }
    Reply reply(static_cast<redisReply*>(received));
    if (reply->type == REDIS_REPLY_ERROR) Fail("Redis: ", reply->str);
    return reply;
  }

  int port_ = FreeLoopbackPort();
  Child server_;
  std::string version_;
  std::unique_ptr<redisContext, Free> connection_;
};

template <typename Run>
double ReportBest(const std::string& name, const std::vector<uint64_t>& sorted, const Run& run) {
  Drained best;
  for (int repetition = 0; repetition < kQueueRepetitions; ++repetition) {
    Drained drained = run();
    Check(drained.entries == sorted, "the entries that left ", name);
    if (repetition == 0 || drained.seconds() < best.seconds()) best = std::move(drained);
  }
  absl::PrintF("  %-20s %.3f s in, %.3f s out\n", name, best.in_seconds, best.out_seconds);
  return best.seconds();
}

}  // namespace

void TimeQueueBesideRedis(const Daemon& daemon, const ServiceFlags& flags) {
  std::vector<uint64_t> entries(flags.queue_entries);
  for (size_t row = 0; row < entries.size(); ++row) entries[row] = RandomEntry(row);
  std::vector<uint64_t> sorted = entries;
  std::ranges::sort(sorted);
  absl::PrintF("A queue of %d entries, in batches of %d\n", entries.size(), kBatchEntries);
  ReportBest("Hearth, same host", sorted,
             [&, client = daemon.ConnectOnSameHost()] { return RunOnHearth(client, entries); });
  const double own = ReportBest("Hearth, gRPC", sorted, [&, client = daemon.Connect()] {
    return RunOnHearth(client, entries);
  });
  const auto program = ThisProgram().parent_path() / "../peers/redis-server";
  if (!std::filesystem::exists(program)) {
    absl::PrintF("  there is no Redis to stand beside it: scripts/peers fetches one\n");
    return;
  }
  Redis redis(program);
  const double peer =
      ReportBest("Redis " + redis.version(), sorted, [&] { return redis.Run(entries); });
  absl::PrintF("  over gRPC, %.1f times as fast  target %.0f: %s\n", peer / own, kTargetOverRedis,
               Verdict(peer / own >= kTargetOverRedis));
}

}  // namespace hearth::bench
