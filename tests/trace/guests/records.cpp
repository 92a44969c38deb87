// Passes records in every way that the ABI has, each before an int and a double whose registers depend on it.
#include <complex>
#include <memory>
#include <string>
#include <string_view>

struct Point {
  double x, y;
  static int made;
};
struct Mixed {
  float weight;
  int count : 9;
  float grid[1][2];
};
union Either {
  float real;
  int whole;
};
struct Large {
  long words[3];
};
struct Precise {
  long double value;
};
struct __attribute__((packed)) Packed {
  char letter;
  int number;
};
struct Empty {};
using Vector = float __attribute__((vector_size(16)));
struct Copied {
  Copied() = default;
  Copied(const Copied& other) : value(other.value) {}
  double value = 0;
};
struct Holder {
  Copied part;
};
struct Virtual {
  virtual void act() {}
};
struct Defaulted : Point {
  Defaulted() = default;
  Defaulted(const Defaulted&) = default;
  ~Defaulted() = default;
};

template <class T>
void take(T /*record*/, int whole, double real) {}
template <class T>
T give(int whole, double real) {
  return T{};
}

template <class... T>
void pass_each() {
  (take(give<T>(7, 2.5), 7, 2.5), ...);
}

int main() {
  pass_each<Point, Mixed, Either, Large, Precise, Packed, Empty, Vector, Copied, Holder, Virtual, Defaulted,
            std::string, std::string_view, std::unique_ptr<int>, std::pair<int, double>, std::complex<double>>();
}
