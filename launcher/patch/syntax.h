// The syntax tree of a source file, from tree-sitter.
#pragma once

#include <tree_sitter/api.h>

#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gputrace {

/// It is valid while its tree is. A missing node is false, and has no type, text or relatives.
class SyntaxNode {
 public:
  SyntaxNode() = default;
  SyntaxNode(TSNode node, std::string_view source) : node_(node), source_(source) {}

  explicit operator bool() const { return !ts_node_is_null(node_); }
  bool operator==(const SyntaxNode& other) const { return node_.id == other.node_.id; }

  [[nodiscard]] std::string_view type() const { return *this ? ts_node_type(node_) : ""; }
  [[nodiscard]] bool is(std::initializer_list<std::string_view> types) const;
  [[nodiscard]] std::string_view text() const;
  /// Whether the parser had to guess somewhere within it.
  [[nodiscard]] bool has_error() const { return *this && ts_node_has_error(node_); }

  /// In bytes.
  [[nodiscard]] std::size_t begin() const { return ts_node_start_byte(node_); }
  [[nodiscard]] std::size_t end() const { return ts_node_end_byte(node_); }
  /// Counted from one.
  [[nodiscard]] int first_line() const {
    return static_cast<int>(ts_node_start_point(node_).row) + 1;
  }
  [[nodiscard]] int last_line() const { return static_cast<int>(ts_node_end_point(node_).row) + 1; }
  [[nodiscard]] bool spans(int line) const { return first_line() <= line && line <= last_line(); }

  [[nodiscard]] SyntaxNode parent() const;
  [[nodiscard]] SyntaxNode field(std::string_view name) const;
  /// These leave out punctuation and comments.
  [[nodiscard]] std::vector<SyntaxNode> children() const;
  [[nodiscard]] SyntaxNode previous() const;
  [[nodiscard]] SyntaxNode next() const;

  /// The nearest of itself and its ancestors that `accepts`.
  [[nodiscard]] SyntaxNode enclosing(const std::function<bool(const SyntaxNode&)>& accepts) const;
  /// It and its descendants that have one of the types, in the order in which they start.
  [[nodiscard]] std::vector<SyntaxNode> all(std::initializer_list<std::string_view> types) const;

 private:
  [[nodiscard]] SyntaxNode sibling(TSNode (*step)(TSNode)) const;

  TSNode node_{};
  std::string_view source_;
};

class SyntaxTree {
 public:
  SyntaxTree(std::string text, bool is_python);
  SyntaxTree(const SyntaxTree&) = delete;
  SyntaxTree& operator=(const SyntaxTree&) = delete;
  ~SyntaxTree() { ts_tree_delete(tree_); }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] SyntaxNode root() const { return {ts_tree_root_node(tree_), text_}; }

 private:
  std::string text_;
  TSTree* tree_;
};

/// The last name in what a call calls: "now" in `std::chrono::steady_clock::now()`.
std::string_view callee_of(const SyntaxNode& call);

}  // namespace gputrace
