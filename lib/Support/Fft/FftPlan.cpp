//===- FftPlan.cpp - The text form and the rules of FFT plans -------------===//

#include "qfft/Support/FftPlan.h"

#include "qfft/Support/Limits.h"
#include "qfft/Support/Roots.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir::qfft;
using Node = FftPlan::Node;

static constexpr int64_t kMostLanes = 16, kMostPackedVectors = 64;
static constexpr std::pair<Node, StringLiteral> kNames[] = {
    {Node::Grid, "grid"},   {Node::Half, "half"},
    {Node::Rader, "rader"}, {Node::Bluestein, "bluestein"},
    {Node::Rows, "rows"},   {Node::Columns, "columns"},
    {Node::Few, "few"},     {Node::Packed, "packed"}};

static bool hasLanes(Node node) {
  return is_contained(
      {Node::Grid, Node::Rows, Node::Columns, Node::Few, Node::Packed}, node);
}

FftPlan FftPlan::split(FftPlan first, FftPlan second, int64_t lanes) {
  return {lanes ? Node::Grid : Node::Split,
          first.n * second.n,
          std::max<int64_t>(lanes, 1),
          {std::move(first), std::move(second)}};
}

FftPlan FftPlan::wrap(Node node, int64_t n, FftPlan inner, int64_t lanes) {
  return {node, n, lanes, {std::move(inner)}};
}

bool FftPlan::hasColumns() const {
  return node == Node::Columns || any_of(children, [](const FftPlan &child) {
           return child.hasColumns();
         });
}

std::vector<int64_t> FftPlan::getRadices() const {
  if (node == Node::Butterfly)
    return {n};
  std::vector<int64_t> radices;
  for (const FftPlan &child : children)
    append_range(radices, child.getRadices());
  return radices;
}

std::string FftPlan::str() const {
  if (node == Node::Butterfly)
    return std::to_string(n);
  if (node == Node::Runtime)
    return "runtime";
  if (node == Node::Split)
    return formatv(children[0].node == Node::Split ? "({0})*{1}" : "{0}*{1}",
                   children[0].str(), children[1].str());
  SmallVector<std::string> arguments;
  if (node == Node::Bluestein)
    arguments.push_back(std::to_string(n));
  for (const FftPlan &child : children)
    arguments.push_back(child.str());
  StringRef name =
      find_if(kNames, [&](auto &e) { return e.first == node; })->second;
  return formatv("{0}{1}({2})", name,
                 hasLanes(node) ? std::to_string(lanes) : "",
                 join(arguments, ", "));
}

std::string FftPlan::print(ArrayRef<FftPlan> plans) {
  return join(map_range(plans, [](const FftPlan &plan) { return plan.str(); }),
              "; ");
}

namespace {

/// After an error it consumes nothing more, so callers need not check.
class Parser {
public:
  explicit Parser(StringRef text) : rest(text) {}

  Expected<std::vector<FftPlan>> parseList() {
    std::vector<FftPlan> plans;
    do
      plans.push_back(parseProduct());
    while (accept(";"));
    if (!rest.trim().empty())
      fail("the end");
    if (!error.empty())
      return createStringError(error);
    return plans;
  }

private:
  void fail(const Twine &expected) {
    if (error.empty())
      error = ("expected " + expected + " at \"" + rest + "\"").str();
    rest = "";
  }

  bool accept(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  void expect(StringRef token) {
    if (!accept(token))
      fail("'" + token + "'");
  }

  int64_t parseNumber() {
    int64_t number = 0;
    rest = rest.ltrim();
    if (!rest.consumeInteger(10, number) && number >= 1 && number <= kMaxSize)
      return number;
    fail("a positive number or an algorithm");
    return 1;
  }

  FftPlan limit(FftPlan plan) {
    if (plan.n <= kMaxSize)
      return plan;
    fail("a shorter transform");
    return FftPlan::butterfly(1);
  }

  FftPlan parseProduct() {
    constexpr int kMostFactors = 256;
    if (++factors > kMostFactors)
      fail("fewer factors");
    FftPlan first = limit(parseFactor());
    return accept("*") ? limit(FftPlan::split(first, parseProduct())) : first;
  }

  FftPlan parseFactor() {
    if (accept("(")) {
      FftPlan inner = parseProduct();
      expect(")");
      return inner;
    }
    if (accept("runtime"))
      return {Node::Runtime, 0, 1, {}};
    const auto *entry =
        find_if(kNames, [&](auto &e) { return accept(e.second); });
    if (entry == std::end(kNames))
      return FftPlan::butterfly(parseNumber());
    Node node = entry->first;
    int64_t lanes = hasLanes(node) ? parseNumber() : 1;
    expect("(");
    int64_t n = 0;
    if (node == Node::Bluestein) {
      n = parseNumber();
      expect(",");
    }
    FftPlan inner = parseProduct();
    if (node == Node::Grid) {
      expect(",");
      inner = FftPlan::split(inner, parseProduct(), lanes);
    }
    if (node == Node::Few) {
      expect(",");
      inner = {node, inner.n, lanes, {inner, parseProduct()}};
    }
    expect(")");
    if (node == Node::Grid || node == Node::Few)
      return inner;
    if (node != Node::Bluestein)
      n = node == Node::Half ? 2 * inner.n : inner.n + (node == Node::Rader);
    return FftPlan::wrap(node, n, inner, lanes);
  }

  StringRef rest;
  std::string error;
  int factors = 0;
};

/// Where a node stands in its tree.
enum class Place : uint8_t { Root, OneTransform, InLanes };

} // namespace

Expected<std::vector<FftPlan>> FftPlan::parse(StringRef text) {
  return Parser(text).parseList();
}

static bool isProduct(const FftPlan &plan) {
  return plan.node == Node::Butterfly ||
         (plan.node == Node::Split && all_of(plan.children, isProduct));
}

static Error verifyNode(const FftPlan &plan, TransformKind kind, Place place) {
  auto fail = [&](const Twine &rule) {
    return createStringError("\"" + plan.str() + "\" " + rule);
  };
  if (plan.node != Node::Few &&
      (plan.lanes > kMostLanes || !isPowerOf2_64(plan.lanes)))
    return fail("must have 1, 2, 4, 8 or 16 lanes");
  bool choosesLanes =
      is_contained({Node::Rows, Node::Columns, Node::Few}, plan.node);
  if (!choosesLanes && any_of(plan.children, [](const FftPlan &child) {
        return child.isRuntime();
      }))
    return fail("cannot have a part that is planned at run time");
  bool isReal = kind != TransformKind::Complex;
  Place inner = place == Place::InLanes ? place : Place::OneTransform;
  switch (plan.node) {
  case Node::Few:
    if (place != Place::Root || plan.children[0].node == Node::Few ||
        plan.children[1].node == Node::Few)
      return fail("must be outermost");
    if (plan.lanes < 2 || plan.lanes > kMostLanes)
      return fail("must have a limit of 2 to 16");
    if (plan.children[0].isRuntime() != plan.children[1].isRuntime())
      return fail("must be planned at run time on both sides, or on neither");
    if (Error error = plan.children[0].verify(plan.n, kind))
      return error;
    return plan.children[1].verify(plan.n, kind);
  case Node::Runtime:
    return Error::success();
  case Node::Rows:
  case Node::Columns:
    if (place != Place::Root)
      return fail("must be outermost");
    return verifyNode(plan.children[0], kind, Place::InLanes);
  case Node::Butterfly:
  case Node::Split:
    if (place != Place::InLanes)
      return fail("must be inside rows, columns or a grid");
    if (plan.node == Node::Split)
      break;
    if (plan.n > kLargestButterfly)
      return fail("is above the largest butterfly, " +
                  Twine(kLargestButterfly));
    return Error::success();
  case Node::Grid: {
    int64_t first = plan.children[0].n;
    if (place == Place::InLanes)
      return fail("cannot be inside rows, columns or a grid");
    if (std::min(isReal ? first / 2 + 1 : first, plan.children[1].n) <
        plan.lanes)
      return fail("has a side that does not fill its lanes");
    break;
  }
  case Node::Packed:
    if (place == Place::InLanes)
      return fail("cannot be inside rows, columns or a grid");
    if (isReal || !isProduct(plan.children[0]))
      return fail("needs a complex transform, and a product of butterflies");
    if (plan.n > kMostPackedVectors * plan.lanes)
      return fail("needs more than " + Twine(kMostPackedVectors) + " vectors");
    if (any_of(plan.getRadices(), [&](int64_t radix) {
          return radix == 1 || plan.n / radix < plan.lanes;
        }))
      return fail("has a pass that is empty or does not fill its lanes");
    return verifyNode(plan.children[0], kind, Place::InLanes);
  case Node::Half:
    if (!isReal)
      return fail("is only for real transforms");
    return verifyNode(plan.children[0], TransformKind::Complex, inner);
  case Node::Rader:
    if (plan.n < 3 || !isPrime(plan.n))
      return fail("needs an odd prime length, but has " + Twine(plan.n));
    return verifyNode(plan.children[0], kind, inner);
  case Node::Bluestein: {
    int64_t least = getLeastBluesteinLength(plan.n, kind);
    if (plan.children[0].n < least || plan.children[0].n > 4 * least)
      return fail(
          formatv("needs an inner length from {0} to {1}", least, 4 * least));
    return verifyNode(plan.children[0], TransformKind::Complex, inner);
  }
  }
  if (Error error = verifyNode(plan.children[0], kind, Place::InLanes))
    return error;
  return verifyNode(plan.children[1], TransformKind::Complex, Place::InLanes);
}

Error FftPlan::verify(int64_t length, TransformKind kind) const {
  if (length == 0 && !isRuntime())
    return createStringError("\"" + str() + "\" cannot take a dynamic length");
  if (n != length && !isRuntime())
    return createStringError(
        formatv("\"{0}\" has the length {1}, but the transform has {2}", str(),
                n, length));
  return verifyNode(*this, kind, Place::Root);
}
