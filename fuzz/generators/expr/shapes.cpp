#include "fuzz/generators/expr/shapes.h"

#include "compiler/ir/build.h"
#include "compiler/script/reader.h"

#include <string>

namespace tirade::fuzz::expr_case {
namespace {

// TVMScript without the `T.` of its calls; a semicolon ends each shape.
// clang-format off
constexpr std::string_view kSumsShapes = R"(
  x + 0; x - 0; x * 1; x * 0; x - x; 0 - x; (x + y) - y; (x - y) + y; x - (x - y); x - (x + y);
  (x + c) + d; (c - x) + d; c - (x + d); (x * c) * d; (x * c) * y; (x + c) * d; (c - x) * d;
  x * c + x * d; x * c - x; x * y + x * z; x * y - z * x; (x + y) - (x + z); (x - y) + (z - x);
  (x + c) - (y + d); (x - y) * c; x * (0 - a) - y * b; x * x; abs(u); abs(m); abs(x) - x;
  abs(abs(x) + c); y - x % 2; (x * a + y) * b + z;
)";

constexpr std::string_view kSplitsShapes = R"(
  (x * a + s) // a; (x * a + s) % a; (x * a + s) // (a * b); (x * a + s) % (a * b);
  (x * (a * b) + y) // a; (x * (a * b) + y) % a; (x * (a * b) + y * a + s) // (a * k);
  (x * (a * b) + y * a + s) % (a * k); (x * a - s) // (a * b); (x * a + s + c) // a;
  x // a * a + x % a; x // (a * b) * b + x % (a * b) // a; x // (a * b) * b + x // a % b;
  x // a % b * a + x % a; x % (a * b) // a * a + x % a;
  x // (a * b) * (a * b) + x // a % b * a + x % a; (x + c) // a * a + (x + c) % a;
  (x * b + y) // a * a + (x * b + y) % a; (x // a * a * k + y) + x % a * k; x - x // a * a;
  x - x % a; x // a * a - x; x % (a * b) - x % a; x // a - x // (a * b) * b;
  (x % b * a + s) % (a * k); (x % (a * b) + y) % a; (x % (a * b) * k + y) % a;
  (x // a + y * k) // b; (x // a + y) % b * a + x % a; (u * n + t) // n; (u * n + t) % n;
  (x * n + y) // n; (x * n + y) % n; (x + n) // n; (x * n * a + y) // (n * a);
  (x // n * n + y) + x % n; t // n; t % n; (x + y) * a // (a * b) * b + (x + y) % b;
)";

constexpr std::string_view kFloorShapes = R"(
  x // 1; x % 1; x // -1; x // a // b; x // c // d; (x // a + c) // b; x % a % b; x % (a * b) % a;
  x % (a * b) // a; x // a % b; x % c % d; (x + c) // d; (x + c) % d; (c - x) // a; (c - x) % a;
  x * c // d; x * c % d; (x * c + y) // d; (x * c + y) % d; (x * c + d) % a; (x + a - 1) // a * a;
  (x + c) // a - x // a; (x + c) // a - (x + d) // a; (x + y) // a * a - x; x // 2 + x % 2;
  (x + 1) % 2 + x % 2; (x + 1) // 2 - x % 2; x % 2 * c; w // w; w % w; x * w // w; x * w % w;
  (x * w + y) // w; (x * w + y) % w; (x + w) // w; x % w % w; x // w * w + x % w; x - x // w * w;
  c // w; c % w; u // n; u % n; m // n; (0 - s) % (0 - a); u % (0 - a); u // (0 - a);
  min(x * a, y) // a; max(x * a, y) // a;
)";

constexpr std::string_view kTruncationShapes = R"(
  truncdiv(x, 1); truncdiv(u, n); truncmod(u, n); truncdiv(m, a); truncmod(m, a);
  truncmod(m - 1, a) == 0; truncdiv(x * a, a); truncdiv(x * (a * b) + a, 0 - a);
  truncdiv(x * c, d); truncmod(x * c, d); truncdiv(x * w, w); truncmod(x * w, w); truncdiv(w, w);
  truncdiv(truncdiv(x, a), b); truncdiv(truncdiv(x, c), d); truncdiv(truncdiv(x, a) + c, b);
  truncmod(x, 0 - a); truncmod(truncmod(x, a * b), a); truncmod(truncmod(x, c), d);
  truncmod(truncmod(x, a), a + k); truncmod(s - 1, a + 1); truncdiv(truncmod(x, a * b), a);
  truncmod(u * (0 - a * b) + m, a); truncmod(u * (0 - a * b) + v, a); truncmod(m * (a * b) + l, a);
  truncmod(x * (a * b) + y, a); truncdiv(x * (a * b) + u, a); truncdiv(u * a + s, a * b);
  truncmod(u * a + s, a * b); truncmod(u + c, a); truncdiv(u + c, a);
  truncdiv(x, w) * w + truncmod(x, w); x - truncdiv(x, w) * w; truncdiv(x, a) * a + truncmod(x, a);
  x - truncdiv(x, a) * a; truncdiv(x + c, a) - truncdiv(x, a); truncdiv(x + a - 1, a) * a;
  truncdiv(x, a) < c; c <= truncdiv(x, a); c < truncdiv(x, a); truncdiv(x, a) < 0;
  0 <= truncdiv(x, a); truncdiv(x, a) * a < x + c; truncmod(x, a) == c; truncdiv(u * n + t, n);
  truncmod(u * n + t, n);
)";

constexpr std::string_view kExtremaShapes = R"(
  min(x, x); min(x, x + c); max(x, x + c); min(x, x + u); max(x, x - u); min(x + c, x + d);
  min(c - x, d - x); min(min(x, c), d); max(max(x, c), d); min(max(x, c), d); max(min(x, c), d);
  min(min(x, y), x); max(min(x, y), x); min(max(x, y), x); min(min(x, y), min(x, z));
  min(min(min(x, y), z), x); min(max(x, y), min(x, y)); min(max(x, y), max(x, z));
  max(min(x, y), min(x, z)); min(x + y, x + z); max(x + y, x + z); min(x - y, x - z);
  max(x - y, x - z); min(y - x, z - x); max(y - x, z - x); min(x * c, y * c); max(x * c, y * c);
  min(x * (0 - a), y * (0 - a)); max(x * (0 - a), y * (0 - a)); min(x * c, c * d);
  max(x * c, c * d); min(x * c, 0); min(x // c, y // c); max(x // c, y // c);
  min(truncdiv(x, c), truncdiv(y, c)); min(c - x, d); min(x, y) + max(x, y); min(x, y) - x;
  x - max(x, y); min(x + y, z) - x; min(x, y) - min(x + c, y + c); min(c, y - s) + s;
  min(x, y - z) + z; max(x - z, y) + z; min(x, y) * max(x, y);
  min((x + a - 1) // a * a, max(x, a)); max((x + a - 1) // a * a, x);
  min(truncdiv(x + a - 1, a) * a, x); min(x // a * a, x); max(x % a, c);
)";

constexpr std::string_view kOrderShapes = R"(
  x > y; x >= y; x < x + c; x + y < x + z; x - y < x - z; y - x <= z - x; x + c < y + d; c - x < d;
  x * c < y * c; x * c < d; c < x * d; x * c == d; x * y == 0; x * y < x * z; x + y == x + z;
  x - y == 0; c - x == d; x * a + s < a * c; x * a - s < a * c; x * a + s < y * (a * b);
  x * a + s >= a * c + 1; x * a + s == a * c; x // a < c; c <= x // a; c < x // a; x // c < d;
  x // a == c; x // a * a < x; x // a * a < x + c; (x + c) // a < (x + d) // a;
  (x + c) // a < x // a; x <= (x + a - 1) // a * a; x % a < c; x % a == c; x % w != 0; x % c == 0;
  (x * a + c) % (a * b) == d; x // a + x % a < c; min(x, y) < z; min(x, c) < d; max(x, c) < d;
  min(x, y + u) < y; max(x, y - a) < y; y < min(x, y + a); y <= min(x, y + u); y <= max(x, y - a);
  min(x, y) <= max(x, z); u * n < u * n + n; u // n <= u; u * v < u * c; x % n < n;
  Select(p, x, y) <= max(x, y); x // a * a + x % a == x + c; x // a * a == x - x % a;
  if_then_else(x < y and y < z, x < z, p); if_then_else(x <= y + c and y + d <= z, x < z, p);
  if_then_else(x == y + c, x - y < d, x != y + c); if_then_else(x <= y and x != y, x < y, y <= x);
  if_then_else(x // a < c, x < a * c, x >= a * c); if_then_else(min(x, y) >= c, x >= c, p);
  if_then_else(max(x, y) < c, y < c, p); if_then_else(x % a == c, x % (a * b) == d, p);
  if_then_else(x % a == 0 and x % b == 1, x % (a * b), y);
  if_then_else((x + c) % a == 0, x // a * a, x % a);
  if_then_else(truncmod(x, a) == c, x % a, truncmod(x, a));
  if_then_else(x * a + s < c, (x * a + s) // b, x); if_then_else(x < c, min(x, d), max(x, d));
  if_then_else(u != 0, u > 0, p);
)";

constexpr std::string_view kLogicShapes = R"(
  not (not p); p and bool(True); p or bool(False); p and p; p and not p; p or not p;
  p and (p or q); p or (p and q); not (p and q); not (p or q); (not p) and (not q);
  (not p) or (not q); (p and q) or (p and r); (p or q) and (p or r);
  (p or q) and (q or r) and not q; p == bool(True); p == bool(False); p != bool(True);
  p != bool(False); p == q; p != q; p < q; not (x < y); not (x <= y); not (x == y); not (x != y);
  x < y and y <= x; y < x and y <= x; x < y or y <= x; x < y or x == y; x < y or y < x;
  x <= y and y <= x; x <= y and x != y; x == y and x != y; x < c and d < x; x <= c and d <= x;
  x < c or d < x; x <= c or d <= x; x < c and x < d; x == c and x != d; x != c or x == d;
  x != c or x != d; x < c and x % a < d; x // a == c and x % a == d; c <= x - y and x - y < d;
  x < y + c and y < z and z < x + d; likely(p); not likely(p) or not likely(q);
  not likely(p) and not likely(q);
)";

constexpr std::string_view kChoiceShapes = R"(
  Select(p, x, x); if_then_else(p, x, x); Select(not p, x, y); Select(p, bool(True), bool(False));
  Select(p, bool(False), bool(True)); Select(p, q, r); Select(p, Select(p, x, y), z);
  Select(p, x, Select(p, y, z)); if_then_else(p, if_then_else(q, x, y), y);
  if_then_else(p, if_then_else(p, x, y), z); if_then_else(p, x, if_then_else(q, x, y));
  Select(x < y, x, y); Select(x < y, y, x); Select(x <= y, x, y); Select(x <= y, y, x);
  Select(x == y, x, y); Select(x < c, x, d); Select(x < 0, 0 - x, x); Select(x >= 0, x // a, y);
  Select(u < 0, x, y); if_then_else(u >= 0, x, y); Select(p, x, y) + Select(p, z, c);
  Select(p, c, d) * x; Select(p, c, d) // a; Select(p, x * a, y * a) % a;
  min(Select(p, x, y), Select(p, z, c)); if_then_else(x != 0, y // x, z);
  if_then_else(x > 0, y % x, z); if_then_else(x > 0, if_then_else(truncdiv(y, x) > c, y, z), z);
  if_then_else(x == c, x * y, z); if_then_else(p, x, y) < c;
)";

constexpr std::string_view kBitsShapes = R"(
  x & x; x | x; x ^ x; x | 0; x ^ 0; x & 0; x & -1; x & c; x | c; x ^ c; s & 63; x & 7;
  (x & c) & d; (x | c) & d; (x ^ y) ^ y; ~(~x); ~x; ~u + c; u & v; u | v; u ^ v; m & l; m & u;
  (x * a) & (y * b + c); (x * 4 + c) | (y * 8); x << 0; x >> 0; x << 2; x >> 1; x << 3 >> 1;
  x >> 2 << 2; (x * 8 + c) >> 2; u << (v % 4); m >> (v % 4); 1 << (x & 3); (x << 2) % 8;
  (x & 3) + (x >> 2) * 4; popcount(x); clz(n); Cast("int32", Cast("bool", x * 2));
  Cast("int32", p) * c;
)";
// clang-format on

/// Puts `T.` before each name that is called.
std::string with_module_prefix(std::string_view shape) {
  std::string text;
  size_t word = 0;
  for (const char letter : shape) {
    if (letter == '(' && word < text.size()) {
      text.insert(word, "T.");
    }
    text += letter;
    word = std::isalpha(letter) != 0 || letter == '_' ? word : text.size();
  }
  return text;
}

ir::Nodes read_shapes(std::string_view text) {
  ir::Nodes placeholders;
  for (const char& letter : std::string_view("xyzuvmlnwcdabkstpqr")) {
    const bool is_condition = letter >= 'p' && letter <= 'r';
    placeholders.push_back(
        ir::variable(std::string_view(&letter, 1), is_condition ? ir::kBool : ir::kInt32));
  }
  ir::Nodes shapes;
  for (size_t end = text.find(';'); end != std::string_view::npos; end = text.find(';')) {
    const size_t start = text.find_first_not_of(" \n");
    shapes.push_back(
        script::read_expression(with_module_prefix(text.substr(start, end - start)), placeholders));
    text.remove_prefix(end + 1);
  }
  return shapes;
}

} // namespace

const ir::Nodes& shapes_of(Family family) {
  static const std::array<ir::Nodes, kFamilies> kShapes = {
      read_shapes(kSumsShapes),       read_shapes(kSplitsShapes),  read_shapes(kFloorShapes),
      read_shapes(kTruncationShapes), read_shapes(kExtremaShapes), read_shapes(kOrderShapes),
      read_shapes(kLogicShapes),      read_shapes(kChoiceShapes),  read_shapes(kBitsShapes)};
  return kShapes.at(static_cast<size_t>(family));
}

} // namespace tirade::fuzz::expr_case
