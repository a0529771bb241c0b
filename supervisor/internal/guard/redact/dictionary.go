package redact

import (
	"slices"
	"strings"
	"unicode"
)

// maxNodes bounds the memory for secrets: room for some thousands of passwords.
const maxNodes = 1 << 20

// The two roots of the trie.
const (
	// atStart leads to every form from its first character.
	atStart int32 = iota
	// afterCut has one child for each character in any form. From there, pairs leads into the
	// middle of the forms, so that a fragment costs nothing until two characters agree.
	afterCut
)

// dictionary is a trie of every form of every secret, folded and without white space.
type dictionary struct {
	nodes   []node
	pairs   map[[2]rune][]int32 // the nodes that end in these two characters
	endings map[int32][]ending
	entries map[string]*Secret // by value
}

type node struct {
	symbol         rune
	child, sibling int32   // 0 for none
	first          *Secret // the first secret through here
	ends, loose    bool    // loose marks a child of afterCut
}

// ending is a form that is whole at some node.
type ending struct {
	*Secret
	form
}

func newDictionary() *dictionary {
	return &dictionary{nodes: make([]node, 2), pairs: map[[2]rune][]int32{}, endings: map[int32][]ending{}, entries: map[string]*Secret{}}
}

// add reports false if there is no room. A value keeps the first name that it was used under.
func (d *dictionary) add(e Secret) bool {
	if known := d.entries[e.Value]; known != nil {
		if known.Unused && !e.Unused {
			*known = e
		}
		return true
	}
	if len(d.nodes) > maxNodes {
		return false
	}
	d.entries[e.Value] = &e
	for _, f := range formsOf(e.Value) {
		d.insert(ending{&e, f})
	}
	return true
}

func (d *dictionary) insert(e ending) {
	symbols := []rune(strings.Map(fold, withoutBlanks(e.text)))
	if len(symbols) == 0 {
		return
	}
	at := atStart
	for i, symbol := range symbols {
		if d.next(afterCut, symbol) == 0 {
			d.grow(afterCut, node{symbol: symbol, loose: true})
		}
		next := d.next(at, symbol)
		if next == 0 {
			next = d.grow(at, node{symbol: symbol, first: e.Secret})
			if i > 0 {
				pair := [2]rune{symbols[i-1], symbol}
				d.pairs[pair] = append(d.pairs[pair], next)
			}
		}
		at = next
	}
	if !slices.Contains(d.endings[at], e) {
		d.nodes[at].ends, d.endings[at] = true, append(d.endings[at], e)
	}
}

func withoutBlanks(text string) string { return strings.Join(strings.FieldsFunc(text, IsBlank), "") }

func (d *dictionary) grow(parent int32, n node) int32 {
	n.sibling = d.nodes[parent].child
	d.nodes = append(d.nodes, n)
	d.nodes[parent].child = int32(len(d.nodes) - 1)
	return d.nodes[parent].child
}

// next returns the child of a node for a symbol, or 0.
func (d *dictionary) next(from int32, symbol rune) int32 {
	child := d.nodes[from].child
	for child != 0 && d.nodes[child].symbol != symbol {
		child = d.nodes[child].sibling
	}
	return child
}

func fold(r rune) rune {
	return unicode.ToLower(unicode.ToUpper(r))
}

// IsBlank covers white space, control characters, which an echo may drop, and the invisible characters
// that pages insert to wrap long words.
func IsBlank(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\u00ad' || r >= '\u200b' && r <= '\u200f' || r == '\u2060' || r == '\ufeff'
}
