#include "queue.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <chrono>

// Linux has had these since 3.15, but the sysroots of many toolchains are older.
#ifndef F_OFD_GETLK
#define F_OFD_GETLK 36
#define F_OFD_SETLK 37
#endif

namespace rules_fatbin {
namespace {

// Tests that were built by different releases meet in one file, so this layout must never change.
// An offset has 63 bits: 22 for the card, and 41 for the milliseconds since the machine started.
constexpr int kStretchBits = 41;
constexpr std::int64_t kUseLength = 720720;  // Every number up to 16 divides it, so shares of different sizes line up.

// Two cards with the same hash would only be used less than they could be.
std::int64_t StretchOf(const Uuid& uuid) {
  std::uint64_t hash = 0;
  for (const unsigned char byte : uuid) hash = (hash * 257 + byte) % 4194301;  // The largest prime of 22 bits.
  return static_cast<std::int64_t>(hash << kStretchBits);
}

std::int64_t Milliseconds() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

bool CanLock(int file) {
  struct flock lock = {};
  return fcntl(file, F_OFD_GETLK, &lock) == 0;
}

Queue::Queue(int file, const std::vector<Uuid>& cards) : file_(file), arrival_(Milliseconds()) {
  for (const Uuid& uuid : cards) {
    cards_.push_back(StretchOf(uuid));
    Lock({cards_.back() + kUseLength + arrival_, 1});
  }
}

std::vector<std::size_t> Queue::TryToTake(std::size_t count, int shares) {
  std::vector<std::size_t> taken;
  // Every card's first share comes before any card's second, which spreads small tests over the cards.
  for (int share = 0; share < shares; share++) {
    const std::int64_t from = kUseLength * share / shares, to = kUseLength * (share + 1) / shares;
    for (std::size_t i = 0; i < cards_.size() && taken.size() < count; i++) {
      const Range wanted = {cards_[i] + from, to - from}, earlier = {cards_[i] + kUseLength, arrival_};
      if (std::count(taken.begin(), taken.end(), i) > 0 || AnotherHas(earlier)) continue;
      Lock(wanted);
      if (AnotherHas(wanted)) {
        Unlock(wanted);
      } else {
        taken.push_back(i);
      }
    }
  }
  if (taken.size() < count) {
    for (const std::size_t i : taken) Unlock({cards_[i], kUseLength});
    return {};
  }
  for (const std::int64_t card : cards_) Unlock({card + kUseLength + arrival_, 1});
  std::sort(taken.begin(), taken.end());
  return taken;
}

short Queue::Control(int command, short type, Range range) {
  struct flock lock = {};
  lock.l_type = type;
  lock.l_start = range.start;
  lock.l_len = range.length;
  if (fcntl(file_, command, &lock) != 0) error_ = errno;
  return lock.l_type;
}

void Queue::Lock(Range range) { Control(F_OFD_SETLK, F_RDLCK, range); }

void Queue::Unlock(Range range) { Control(F_OFD_SETLK, F_UNLCK, range); }

bool Queue::AnotherHas(Range range) { return Control(F_OFD_GETLK, F_WRLCK, range) != F_UNLCK; }

}  // namespace rules_fatbin
