// Each packet is acknowledged with + or refused with -, until the debugger turns that off.
#include "server.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

namespace rex64::debug {
namespace {

using namespace std::chrono_literals;

// A debugger waits for each reply, so only something else gets this far ahead.
constexpr std::size_t most_waiting_packets = 1000;

// Any web page can have a browser send packets to a port of this machine, but only after the headers of a request.
bool begins_as_debugger(const std::string& bytes) { return bytes.find_first_of("+-$\3") == 0; }

}  // namespace

Server::Server(DebuggerLink& link, const Options& options, const Command& command, bool is_own_debugger)
    : link_(link), session_(options, command, is_own_debugger, *this) {}

bool Server::await_debugger() {
  while (!link_.has_debugger_ended()) {
    if (!link_.accept(session_.run_unattended() ? 0ms : 50ms)) continue;
    const std::string first = link_.receive(10s).value_or("");
    if (!begins_as_debugger(first)) continue;
    if (std::exchange(has_served_, true)) session_.reconnect();
    connection_ = {.is_open = true};
    take_in(first);
    return true;
  }
  return false;
}

void Server::serve() {
  while (connection_.is_open || !connection_.arrivals.empty()) {
    if (connection_.arrivals.empty()) {
      take_in(link_.receive(session_.run_unattended() ? 0ms : 1000ms));
      continue;
    }
    const Arrival arrival = std::move(connection_.arrivals.front());
    connection_.arrivals.pop_front();
    attend_to(arrival);
    if (session_.should_hang_up()) break;
  }
  link_.hang_up();
}

int Server::finish() {
  while (session_.run_unattended()) continue;
  return session_.exit_status();
}

void Server::take_in(const std::optional<std::string>& bytes) {
  for (const char byte : bytes.value_or("")) {
    if (auto arrival = connection_.unframer.take(byte)) connection_.arrivals.push_back(*std::move(arrival));
  }
  if (!bytes) connection_.is_open = false;
}

void Server::attend_to(const Arrival& arrival) {
  using enum Arrival::Kind;
  if (arrival.kind == interrupt) return;  // The guest has stopped already.
  if (arrival.kind == request_to_resend) return link_.send(connection_.acknowledges ? connection_.last_reply : "");
  if (connection_.acknowledges) link_.send(arrival.kind == damaged ? "-" : "+");
  if (connection_.acknowledges && arrival.kind == damaged) return;

  const Session::Replies replies = arrival.kind == packet ? session_.answer(arrival.text) : Session::Replies{"E16"};
  link_.give_terminal_to_debugger();
  for (const std::string& reply : replies) link_.send(connection_.last_reply = frame(reply));
  if (arrival.text == "QStartNoAckMode") connection_.acknowledges = false;
}

bool Server::is_interrupted() {
  std::deque<Arrival>& arrivals = connection_.arrivals;
  take_in(link_.receive(0ms));
  const auto is_interrupt = [](const Arrival& arrival) { return arrival.kind == Arrival::Kind::interrupt; };
  return std::erase_if(arrivals, is_interrupt) != 0 || !connection_.is_open || arrivals.size() > most_waiting_packets;
}

void Server::complain(const std::string& message) { std::fprintf(stderr, "rex64: %s\n", message.c_str()); }

}  // namespace rex64::debug
