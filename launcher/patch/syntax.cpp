#include "launcher/patch/syntax.h"

#include <algorithm>
#include <ranges>

extern "C" const TSLanguage* tree_sitter_cuda();
extern "C" const TSLanguage* tree_sitter_python();

namespace gputrace {

bool SyntaxNode::is(std::initializer_list<std::string_view> types) const {
  return std::ranges::count(types, type()) > 0;
}

std::string_view SyntaxNode::text() const {
  return *this ? source_.substr(begin(), end() - begin()) : "";
}

SyntaxNode SyntaxNode::parent() const {
  return *this ? SyntaxNode(ts_node_parent(node_), source_) : *this;
}

SyntaxNode SyntaxNode::field(std::string_view name) const {
  if (!*this) return *this;
  return {ts_node_child_by_field_name(node_, name.data(), static_cast<std::uint32_t>(name.size())),
          source_};
}

std::vector<SyntaxNode> SyntaxNode::children() const {
  std::vector<SyntaxNode> found;
  if (!*this) return found;
  TSTreeCursor cursor = ts_tree_cursor_new(node_);
  for (bool has_more = ts_tree_cursor_goto_first_child(&cursor); has_more;
       has_more = ts_tree_cursor_goto_next_sibling(&cursor)) {
    const SyntaxNode child(ts_tree_cursor_current_node(&cursor), source_);
    if (ts_node_is_named(child.node_) && !child.is({"comment"})) found.push_back(child);
  }
  ts_tree_cursor_delete(&cursor);
  return found;
}

SyntaxNode SyntaxNode::sibling(TSNode (*step)(TSNode)) const {
  SyntaxNode other = *this;
  while (other && (other == *this || other.is({"comment"}))) other.node_ = step(other.node_);
  return other;
}

SyntaxNode SyntaxNode::previous() const { return sibling(ts_node_prev_named_sibling); }
SyntaxNode SyntaxNode::next() const { return sibling(ts_node_next_named_sibling); }

SyntaxNode SyntaxNode::enclosing(const std::function<bool(const SyntaxNode&)>& accepts) const {
  SyntaxNode node = *this;
  while (node && !accepts(node)) node = node.parent();
  return node;
}

std::vector<SyntaxNode> SyntaxNode::all(std::initializer_list<std::string_view> types) const {
  std::vector<SyntaxNode> found;
  for (std::vector<SyntaxNode> open{*this}; !open.empty();) {
    const SyntaxNode node = open.back();
    open.pop_back();
    if (node.is(types)) found.push_back(node);
    std::ranges::reverse_copy(node.children(), std::back_inserter(open));
  }
  return found;
}

SyntaxTree::SyntaxTree(std::string text, bool is_python) : text_(std::move(text)) {
  TSParser* const parser = ts_parser_new();
  ts_parser_set_language(parser, is_python ? tree_sitter_python() : tree_sitter_cuda());
  tree_ = ts_parser_parse_string(parser, nullptr, text_.data(),
                                 static_cast<std::uint32_t>(text_.size()));
  ts_parser_delete(parser);
}

std::string_view callee_of(const SyntaxNode& call) {
  SyntaxNode name = call.field("function");
  for (bool has_part = true; has_part;) {
    has_part = false;
    for (const char* const part : {"name", "field", "attribute"}) {
      if (const SyntaxNode inner = name.field(part)) {
        name = inner;
        has_part = true;
      }
    }
  }
  return name.text();
}

}  // namespace gputrace
