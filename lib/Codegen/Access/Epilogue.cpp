//===- Epilogue.cpp - The ops that ride on a leader's stores --------------===//

#include "Epilogue.h"

#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

bool Epilogue::hasParts(const Destination &result) const {
  return rankOf(result.tensor) > rankOf(produced);
}

ComplexExpr Epilogue::follow(Value tensor, const Run &run, const Run &given,
                             const ComplexExpr &values) {
  pending = values;
  pendingRun = given;
  reader.redirect(produced, this);
  ComplexExpr followed = reader.read(tensor, run);
  reader.redirect(produced, nullptr);
  return followed;
}

void Epilogue::write(const Run &run, const ComplexExpr &values) {
  for (Destination *result : results) {
    if (!hasParts(*result)) {
      result->memory.write(run, follow(result->tensor, run, run, values));
      continue;
    }
    Run real = run;
    real.first.push_back(0);
    real.step.push_back(0);
    result->memory.writeColumns(
        real, {follow(result->tensor, real, run, values),
               follow(result->tensor, real.beside(1), run, values)});
  }
}

void Epilogue::writeColumns(const Run &run, ArrayRef<ComplexExpr> columns) {
  if (llvm::any_of(results, [&](Destination *out) { return hasParts(*out); }))
    return Port::writeColumns(run, columns);
  for (Destination *result : results) {
    SmallVector<ComplexExpr> followed;
    for (auto [i, column] : llvm::enumerate(columns))
      followed.push_back(
          follow(result->tensor, run.beside(i), run.beside(i), column));
    result->memory.writeColumns(run, followed);
  }
}

ComplexExpr Epilogue::read(const Run &run) {
  if (run.lanes.size() == pendingRun.lanes.size())
    return pending;
  // An op that cannot take the run whole asks for one element at a time.
  Index element;
  for (auto [here, first] : llvm::zip_equal(run.first, pendingRun.first))
    element = element + (here - first);
  return pending.map([&](const Expr &part) {
    return pickVariable(pendingRun.lanes.restore(part), element);
  });
}

bool Epilogue::isFlat(int64_t count, bool inWholeRows) {
  return count <= 1 || llvm::all_of(results, [&](Destination *result) {
           bool parts = hasParts(*result);
           return reader.isFlat(result->tensor, count + parts,
                                inWholeRows && !parts);
         });
}

Memory *Epilogue::getMemory() {
  return results.size() == 1 && results.front()->tensor == produced
             ? &results.front()->memory
             : nullptr;
}

void Epilogue::prefetch(ArrayRef<Index> position) {
  for (Destination *result : results) {
    Shape at(position);
    at.resize(rankOf(result->tensor));
    result->memory.prefetch(at);
  }
}
