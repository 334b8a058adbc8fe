#include <cstdio>

// Stands for a pointer to a result of any type.
struct Out {
  template <class T>
  operator T*() const {
    static T result;
    return &result;
  }
};

int main() {
  [[maybe_unused]] int number;
  // Without a GPU most of the calls return an error.
  static_cast<void>(CALL);
  std::puts("returned");
}
