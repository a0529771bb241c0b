package rename

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A line of these tables is one meaning, and commas part the ways to say it.
const (
	// commands are verbs. One is never taken for a noun that another command acts on.
	commands = `submit, confirm, ok, okay, done, finish, complete
		save, store, apply, update, commit, persist
		send, post
		add, create, new, insert, make
		edit, modify, change, amend, revise
		view, show, open, see, display, details, inspect
		search, find, look up, lookup, go
		next, continue, proceed, forward
		back, previous, prev, go back
		sign in, log in, login, signin, log on, logon, sign on
		sign out, log out, logout, signout, log off
		sign up, register, join, create account, signup, enrol, enroll
		buy, purchase, pay, place order, submit order, confirm order, complete order, complete purchase
		checkout, check out
		accept, agree, allow, approve
		start, begin, launch, run, get started
		enable, turn on, activate, switch on
		upload, attach, browse
		download, export
		refresh, reload
		retry, try again
		copy, duplicate, clone
		select, choose, pick
		reply, respond, answer
		refund, reimburse
		book, reserve
		ship, dispatch
		subscribe
		publish
		share
		print
		import
		preview
		assign
		invite`
	nouns = `cart, basket, bag, trolley
		settings, preferences, options, configuration
		email, e mail, mail
		phone, telephone, tel, mobile
		user name, username, user id
		first name, given name, forename
		last name, surname, family name
		zip, zip code, postcode, postal code, post code
		password, passphrase, passcode
		company, organisation, organization, business
		city, town
		quantity, qty
		message, comment, note, remark
		title, subject
		coupon, voucher, promo, discount
		user, member
		help, support
		home, dashboard, overview
		picture, image, photo
		date of birth, birthday, birth date`
	// fillers say nothing of what a control does.
	fillers = `a, an, the, my, your, our, this, me, it, now, please, here, changes, form, optional, required,
		go to, proceed to, continue to, click to`
	// qualifiers may go before a noun, where a word that is not known could be a verb.
	qualifiers = `daily, weekly, monthly, yearly, full, recent, current, personal, general, main, basic, latest, account, product`
	// turns make another command of the one that they are added to.
	turns = `no, not, never, none, nothing, don t, dont, do not, without, less, except, but, instead, only, or, and, then, also, as,
		all, every, everything, everyone, entire, whole, other, others, another, again, later, draft, forever, permanently, anyway,
		off, out, up, down, away, from, skip, hide, close, stop, end, pause, old, nicht, kein, pas, ne, non, sin, sem, niet`
	// destroys is a second fence. The first is that a command must keep its meaning.
	destroys = `delete, remove, erase, destroy, discard, drop, purge, wipe, clear, reset, trash, bin, empty, archive, revoke, cancel,
		deactivate, disable, terminate, kill, ban, block, suspend, reject, decline, deny, void, revert, undo, overwrite, abandon, abort,
		leave, disconnect, unsubscribe, uninstall, unpublish, unlink, deletion, removal, cancellation, löschen, entfernen, supprimer,
		effacer, eliminar, borrar, excluir, apagar, elimina, verwijderen, удалить`
	// longestPhrase counts words.
	longestPhrase = 3
)

// term is a word or a phrase, reduced to what it means.
type term struct {
	meaning                        string
	isCommand, isTurn, isDestroyer bool
	isKnown                        bool
}

var dictionary = sync.OnceValue(func() map[string]term {
	known := map[string]term{}
	add := func(table string, meaningOf func(line []string, phrase string) term) {
		for line := range strings.Lines(table) {
			phrases := strings.Split(strings.Trim(line, "\t\n ,"), ", ")
			for _, phrase := range phrases {
				t := meaningOf(phrases, phrase)
				t.isKnown = true
				known[phrase] = t
			}
		}
	}
	add(commands, func(line []string, _ string) term { return term{meaning: line[0], isCommand: true} })
	add(nouns, func(line []string, _ string) term { return term{meaning: line[0]} })
	add(qualifiers, func(_ []string, phrase string) term { return term{meaning: phrase} })
	add(fillers, func([]string, string) term { return term{} })
	add(turns, func(_ []string, phrase string) term { return term{meaning: phrase, isTurn: true} })
	add(destroys, func(_ []string, phrase string) term { return term{meaning: phrase, isTurn: true, isDestroyer: true} })
	return known
})

func wordsOf(text string) []string {
	text = strings.NewReplacer("&", " and ", "/", " or ").Replace(strings.ToLower(text))
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
}

// termsOf reads the longest phrases first, and leaves out fillers.
func termsOf(text string) (terms []term) {
	for words := wordsOf(text); len(words) > 0; {
		t, n := lookUp(words)
		if words = words[n:]; t.meaning != "" && !slices.Contains(terms, t) {
			terms = append(terms, t)
		}
	}
	return terms
}

func lookUp(words []string) (t term, length int) {
	for n := min(len(words), longestPhrase); n > 0; n-- {
		if t, isKnown := dictionary()[strings.Join(words[:n], " ")]; isKnown {
			return t, n
		}
	}
	singular := strings.TrimSuffix(words[0], "s")
	if t = dictionary()[singular]; t.meaning != "" && !t.isCommand {
		return t, 1
	}
	// A number tells one record from the next.
	return term{meaning: words[0][:max(len(singular), min(len(words[0]), 3))], isTurn: strings.ContainsFunc(words[0], unicode.IsNumber)}, 1
}
