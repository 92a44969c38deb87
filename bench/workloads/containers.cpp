// Everyday C++: maps, strings, sorting, virtual calls and exceptions.
#include <algorithm>
#include <iostream>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

struct Step {
  virtual ~Step() = default;
  virtual unsigned apply(unsigned x) const = 0;
};
template <unsigned N>
struct Mix : Step {
  unsigned apply(unsigned x) const override { return x * N + (x >> N % 13); }
};

int main() {
  std::mt19937 random(7);
  std::map<std::string, int> ordered;
  std::unordered_map<unsigned, unsigned> hashed;
  std::vector<unsigned> numbers;
  for (int i = 0; i < 200000; i++) ordered["key" + std::to_string(random() % 30000)]++;
  for (int i = 0; i < 600000; i++) hashed[random() % 100000] += i, numbers.push_back(random());
  std::sort(numbers.begin(), numbers.end());

  std::unique_ptr<Step> steps[] = {std::make_unique<Mix<3>>(), std::make_unique<Mix<5>>(), std::make_unique<Mix<7>>()};
  unsigned x = 1, caught = 0;
  for (int i = 0; i < 5000000; i++) x = steps[i % 3]->apply(x) + 1;
  for (int i = 0; i < 3000; i++) try {
      throw std::runtime_error("again");
    } catch (const std::exception&) {
      caught++;
    }
  std::cout << ordered.size() << ' ' << hashed.size() << ' ' << numbers[1234] << ' ' << x << ' ' << caught << '\n';
}
