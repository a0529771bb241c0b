package secret

import (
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
	nodes []node
	pairs map[[2]rune][]int32 // the nodes that end in these two characters
	names []string
	seen  map[string]bool
}

type node struct {
	symbol         rune
	child, sibling int32 // 0 for none
	name           int32 // the first secret through here, or the one that ends here
	ends, loose    bool  // loose marks a child of afterCut

	sharesBefore, sharesAfter bool
}

func newDictionary() *dictionary {
	return &dictionary{nodes: make([]node, 2), pairs: map[[2]rune][]int32{}, seen: map[string]bool{}}
}

// add reports false if there is no room. A value that is known already keeps its first name.
func (d *dictionary) add(name, value string) bool {
	if d.seen[value] {
		return true
	}
	if len(d.nodes) > maxNodes {
		return false
	}
	d.seen[value] = true
	d.names = append(d.names, name)
	for _, f := range formsOf(value) {
		d.insert(f, int32(len(d.names)-1))
	}
	return true
}

func (d *dictionary) insert(f form, name int32) {
	symbols := []rune(strings.Map(func(r rune) rune {
		if isBlank(r) {
			return -1
		}
		return fold(r)
	}, f.text))
	if len(symbols) < minFragmentCharacters {
		return
	}
	at := atStart
	for i, symbol := range symbols {
		if d.next(afterCut, symbol) == 0 {
			d.grow(afterCut, node{symbol: symbol, loose: true})
		}
		next := d.next(at, symbol)
		if next == 0 {
			next = d.grow(at, node{symbol: symbol, name: name})
			if i > 0 {
				pair := [2]rune{symbols[i-1], symbol}
				d.pairs[pair] = append(d.pairs[pair], next)
			}
		}
		at = next
	}
	if last := &d.nodes[at]; !last.ends {
		last.ends, last.name, last.sharesBefore, last.sharesAfter = true, name, f.sharesBefore, f.sharesAfter
	}
}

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

// isBlank covers white space, control characters, which an echo may drop, and the invisible characters
// that pages insert to wrap long words.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\u00ad' || r >= '\u200b' && r <= '\u200f' || r == '\u2060' || r == '\ufeff'
}
