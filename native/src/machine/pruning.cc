#include "machine/pruning.h"

#include <algorithm>
#include <set>

namespace prototab {
namespace {

void add_words(const Form& form, std::set<std::string>& words) {
  if (form.kind == Form::Word) words.insert(form.text);
  for (const Form& item : form.items) add_words(item, words);
}

}  // namespace

Form pruned(const Form& plan, const std::vector<size_t>& wanted) {
  Form made = plan;
  std::vector<Form>& forms = made.items;
  size_t first_cell = 2;
  while (first_cell < forms.size() && is_clause(forms[first_cell])) ++first_cell;
  std::set<std::string> used;
  for (size_t at = first_cell; at < forms.size(); ++at) {
    if (std::count(wanted.begin(), wanted.end(), at - first_cell)) add_words(forms[at], used);
    else forms[at] = {Form::Word, "null", {}};
  }
  for (size_t at = first_cell; at-- > 2;) {
    Form& clause = forms[at];
    std::string_view head = clause.head();
    bool is_idle = (head == "let" || head == "lazy") && !used.count(clause[1].word());
    if (head == "read" && clause.items.size() > 2) {
      auto is_used = [&](const Form& field) { return used.count(field[0].word()) != 0; };
      auto first = clause.items.begin() + 2, end = clause.items.end();
      is_idle = std::none_of(first, end, is_used);
      // A oneof stays, as it notices if another member replaces one that is read.
      auto goes = [&](const Form& field) { return !is_used(field) && field[1].word() != "oneof"; };
      clause.items.erase(std::remove_if(first, end, goes), end);
    }
    if (is_idle) forms.erase(forms.begin() + ptrdiff_t(at));
    else add_words(clause, used);
  }
  return made;
}

}  // namespace prototab
