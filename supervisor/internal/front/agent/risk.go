package agent

import (
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
)

// maxLinkWords is the longest name of a link that is taken for a command.
const maxLinkWords = 6

// Phrases are joined by dashes.
const (
	// grave names pay, send, delete or bind wherever they stand on a button.
	grave = `pay buy purchase donate transfer withdraw refund bid book reserve rent subscribe unsubscribe upgrade renew
		order-now place-order place-the-order place-your-order place-my-order complete-order complete-checkout finish-order
		send post publish reply tweet invite
		deactivate terminate
		sign-up register create-account enroll e-sign approve reject merge deploy
		kaufen bestellen bezahlen buchen senden absenden kündigen acheter payer commander réserver envoyer
		comprar pagar reservar enviar acquista paga invia kopen betalen verzenden купить оплатить отправить ` + deleting
	// deleting names foretell a DELETE.
	deleting = `delete remove erase destroy discard purge wipe trash revoke close-account close-my-account
		löschen entfernen supprimer eliminar borrar excluir elimina verwijderen удалить 删除 刪除 削除 삭제`
	// graveUnspaced are grave in scripts that put no space around a word.
	graveUnspaced = "购买 支付 付款 下单 发送 删除 購買 發送 刪除 購入 支払 注文する 注文を確定 送信 削除 구매 결제 보내기 삭제"
	// binding names do so too, except in a sign-in or a search.
	binding = "submit confirm agree accept complete finalize finalise"
	// harmless names are a sign-in, a search, or a step on the way that can be taken back.
	harmless = `sign-in log-in login signin sign-out log-out logout send-code search find filter filters sort cookies
		add-to-cart add-to-basket add-to-bag update-cart anmelden suchen connexion rechercher buscar`
	// onward names lead to a form's next page.
	onward = "next continue back previous preview review checkout check-out weiter suivant siguiente"
	// writing names a field in which Enter sends what was written.
	writing = "message comment reply chat post"
	// moving keys operate no button.
	moving = "tab escape arrowup arrowdown arrowleft arrowright pageup pagedown home end"
)

// isHardToUndo guesses from a control's role, name and form whether an input pays, sends, deletes or binds.
func isHardToUndo(m protocol.Mutation) bool {
	words, keys := wordsOf(m.Name), wordsOf(m.Key)
	action := protocol.TypeOf(m.Type)
	switch {
	case !action.Has(protocol.AnnouncesItself): // A script, a dialog's answer or a new action may reach anything.
		return true
	case m.Form != nil:
		return isBinding(m)
	case among("textbox searchbox combobox")(m.Role):
		return m.Role == "textbox" && says(keys, "enter return") && says(words, writing) && !says(words, harmless)
	case action.Has(protocol.NeverActivates), says(keys, moving),
		among("checkbox radio switch tab option listbox slider spinbutton")(m.Role):
		return false
	case m.Role == "link":
		// A link's name is often a title, such as "How to delete your account".
		return len(words) <= maxLinkWords && slices.ContainsFunc(strings.Fields(grave), func(phrase string) bool {
			return strings.HasPrefix(strings.Join(words, "-")+"-", phrase+"-")
		}) && !says(words, "sign-up register create-account") || cancels(words)
	}
	return isGrave(m.Name) || says(words, binding) && !says(words, harmless)
}

// editsField reports whether an input does no more than change a value that a yes is bound to.
func editsField(m protocol.Mutation) bool {
	action := protocol.TypeOf(m.Type)
	if m.Form != nil || !action.Has(protocol.AnnouncesItself) || m.Role == "searchbox" || says(wordsOf(m.Key), "enter return") {
		return false
	}
	return action.Has(protocol.Repeatable) || among("textbox combobox spinbutton slider checkbox radio switch tab option")(m.Role)
}

// isBinding judges an input that submits a form. A POST that nothing marks as harmless is binding.
func isBinding(m protocol.Mutation) bool {
	form, name := m.Form, m.Name
	words := wordsOf(name)
	has := func(is func(protocol.FormField) bool) bool { return slices.ContainsFunc(form.Fields, is) }
	pays := has(func(f protocol.FormField) bool { return strings.Contains(f.Autocomplete, "cc-") })
	writes := has(func(f protocol.FormField) bool { return f.Type == "textarea" })
	passwords, typed := 0, 0
	for _, f := range form.Fields {
		if f.Type == "password" {
			passwords++
		}
		if among("text search email tel")(f.Type) {
			typed++
		}
	}
	enrols := passwords > 1 || has(func(f protocol.FormField) bool { return strings.Contains(f.Autocomplete, "new-password") })
	signsIn := typed <= 2 && (passwords == 1 || has(func(f protocol.FormField) bool {
		return strings.Contains(f.Autocomplete, "one-time-code") || strings.Contains(f.Autocomplete, "username")
	}))
	posts := strings.EqualFold(form.Method, "post")
	searches := form.Role == "search" || has(func(f protocol.FormField) bool { return f.Type == "search" }) && typed == 1
	switch {
	case isGrave(name), pays:
		return true
	case says(words, harmless):
		return false
	case enrols:
		return true
	case !writes && (signsIn || searches), says(words, onward) && !says(words, binding):
		return false
	}
	return posts || writes || says(words, binding)
}

func isGrave(name string) bool {
	words := wordsOf(name)
	return says(words, grave) && !says(words, "send-code filter filters") || cancels(words) || slices.Equal(words, []string{"order"}) ||
		slices.ContainsFunc(strings.Fields(graveUnspaced), func(word string) bool { return strings.Contains(name, word) })
}

func isDeleting(name string) bool { return says(wordsOf(name), deleting) || cancels(wordsOf(name)) }

// cancels tells "Cancel order" from the "Cancel" that closes a dialog.
func cancels(words []string) bool { return len(words) > 1 && words[0] == "cancel" }

// says reports whether the words hold a phrase of the list.
func says(words []string, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(phrase string) bool { return hasPhrase(words, strings.Split(phrase, "-")) })
}
