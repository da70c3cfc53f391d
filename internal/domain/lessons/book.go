package lessons

import (
	"slices"
	"time"
)

// MaxLessons is how many lessons a book holds. Beyond it, the one that expires first is dropped.
const MaxLessons = 1000

// Book is a pod's lessons, oldest first. Its methods never write to the slice that they are
// given, so a copy of a Book is a snapshot.
type Book []Lesson

// Add stores a lesson, or merges it into one that says the same, and drops those that have expired. It returns the
// lesson as stored. Only Text is required. A lesson that has a Confirmed time is an import, and importing it twice
// changes nothing. An empty text or an unknown source is an Invalid fault, and a text over MaxTextLength a TooLarge
// one.
func (b *Book) Add(lesson Lesson, now time.Time) (stored Lesson, merged bool, err error) {
	imported := !lesson.Confirmed.IsZero()
	lesson, err = lesson.normalise(now)
	if err != nil {
		return Lesson{}, false, err
	}
	book := b.Live(now)
	v := vocabulary{}
	added := v.claim(lesson.Text)
	for i, old := range book {
		if old.Domain != lesson.Domain && old.Domain != "" && lesson.Domain != "" || old.isFinding() != lesson.isFinding() {
			continue
		}
		if held := v.claim(old.Text); old.Text == lesson.Text || held.covers(added) {
			lesson.Text = old.Text
		} else if !added.covers(held) || old.Source == FromPerson && lesson.Source != FromPerson {
			// Nobody else's words replace a person's.
			continue
		}
		book[i] = merge(old, lesson, imported)
		*b = book
		return book[i], true, nil
	}
	for book.index(lesson.ID) >= 0 {
		lesson.ID = shortHash(lesson.ID + lesson.Text)
	}
	for len(book) >= MaxLessons {
		book.Forget(slices.MinFunc(book, func(a, b Lesson) int { return a.Expires().Compare(b.Expires()) }).ID)
	}
	*b = append(book, lesson)
	return lesson, false, nil
}

func merge(old, added Lesson, imported bool) Lesson {
	old.Text = added.Text
	old.Evidence = withEvidence(old.Evidence, added.Evidence)
	if imported {
		old.Count = max(old.Count, added.Count)
	} else {
		old.Count += added.Count
	}
	if added.Confirmed.After(old.Confirmed) {
		old.Confirmed = added.Confirmed
	}
	if added.Source == FromPerson {
		old.Source = FromPerson
	}
	if added.Domain == "" {
		old.Domain = ""
	}
	return old
}

// Forget removes a lesson, and reports whether it was there.
func (b *Book) Forget(id string) bool {
	i := b.index(id)
	if i >= 0 {
		*b = slices.Concat((*b)[:i], (*b)[i+1:])
	}
	return i >= 0
}

// Live returns the lessons that have not expired.
func (b Book) Live(now time.Time) Book {
	return slices.DeleteFunc(slices.Clone(b), func(l Lesson) bool { return !now.Before(l.Expires()) })
}

func (b Book) index(id string) int {
	return slices.IndexFunc(b, func(l Lesson) bool { return l.ID == id })
}
