// The queue for a machine's GPUs. Its whole state is locks on ranges of one file, so the kernel forgets a process that dies.
//
// Each card has a stretch of the file, chosen by its UUID. A test that uses the card locks the start of that stretch, or
// a share of it. A test that waits for the card locks one later byte, chosen by the time at which it arrived.
//
// A test takes a card only if no earlier test waits for it, so none starves. It takes all of its cards or none, so none
// deadlocks. All locks are read locks, which need no right to write: a test locks a range, and backs off if another has it too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "driver.h"

namespace rules_fatbin {

// Returns whether the open file can hold a queue.
bool CanLock(int file);

class Queue {
 public:
  // Joins the queue of each card. The locks last until every process that has the open file has ended.
  Queue(int file, const std::vector<Uuid>& cards);

  // Takes one of `shares` equal parts of `count` cards, leaves the queue, and returns the cards' indices.
  // Returns none if it is not yet this test's turn.
  std::vector<std::size_t> TryToTake(std::size_t count, int shares);

  // The errno of a call that failed, or 0. After one, no result means anything.
  int error() const { return error_; }

 private:
  struct Range {
    std::int64_t start, length;
  };

  short Control(int command, short type, Range range);
  void Lock(Range range);
  void Unlock(Range range);
  bool AnotherHas(Range range);

  int file_;
  int error_ = 0;
  std::int64_t arrival_;
  // Where each card's stretch starts.
  std::vector<std::int64_t> cards_;
};

}  // namespace rules_fatbin
