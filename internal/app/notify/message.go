package notify

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	netmail "net/mail"
	"strings"
	"time"
	"unicode"

	gomail "github.com/wneessen/go-mail"
)

// Content is what a mail says.
type Content struct {
	Subject string `json:"subject"`
	Text    string `json:"text"`
	HTML    string `json:"html"`
}

// Message is a mail to one recipient. It is encoded only as it is sent, so mended settings also mend those that wait.
type Message struct {
	// ID stays the same in every attempt, so that mail programs can tell a repeat.
	ID   string    `json:"id"`
	Date time.Time `json:"date"`
	// To is unchecked text.
	To string `json:"to"`
	Content
}

// NewMessage gives content an id and a recipient.
func NewMessage(to string, content Content, now time.Time) Message {
	const randomLetters = 12
	id := now.UTC().Format("20060102T150405") + "-" + rand.Text()[:randomLetters]
	return Message{ID: id, Date: now, To: to, Content: content}
}

// Sender is who the site's mail is from.
type Sender struct {
	From    netmail.Address
	ReplyTo string
	// Domain completes a recipient that is only a login.
	Domain string
	// Addresses replace the logins that have one.
	Addresses map[string]string
}

// Envelope is a message that is ready to go.
type Envelope struct {
	From, To string
	Data     []byte
}

// Seal checks the recipient and encodes the message. Its error is a Refusal.
func (s Sender) Seal(m Message) (Envelope, error) {
	to := cmp.Or(s.Addresses[m.To], m.To)
	if err := CheckAddress(to); err != nil {
		return Envelope{}, &Refusal{Reason: err.Error(), IsFinal: true}
	}
	if !strings.Contains(to, "@") && s.Domain != "" {
		to += "@" + s.Domain
	}
	encoded := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	err := encoded.From(s.From.String())
	if s.ReplyTo != "" {
		err = errors.Join(err, encoded.ReplyTo(s.ReplyTo))
	}
	encoded.SetGenHeader("To", to) // the library's own To refuses a bare login, which sendmail completes
	encoded.Subject(headerText(m.Subject))
	encoded.SetDateWithValue(m.Date)
	encoded.SetMessageIDWithValue(m.ID + s.From.Address[strings.LastIndexByte(s.From.Address, '@'):])
	encoded.SetGenHeader("Auto-Submitted", "auto-generated")
	encoded.SetBodyString(gomail.TypeTextPlain, m.Text)
	if m.HTML != "" {
		encoded.AddAlternativeString(gomail.TypeTextHTML, m.HTML)
	}
	var data bytes.Buffer
	if _, writeErr := encoded.WriteTo(&data); err != nil || writeErr != nil {
		return Envelope{}, &Refusal{Reason: fmt.Sprint("it cannot be encoded: ", errors.Join(err, writeErr))}
	}
	return Envelope{From: s.From.Address, To: to, Data: data.Bytes()}, nil
}

// headerText keeps text to one short line, in which nothing reads as an encoded word.
func headerText(text string) string {
	const longest = 200
	letters := []rune(strings.ReplaceAll(text, "=?", "= ?"))
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, string(letters[:min(len(letters), longest)]))
}
