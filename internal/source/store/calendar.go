package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// extent narrows a window to the months in which a cluster has ended records. It is empty if there are none.
func (s session) extent(ctx context.Context, cluster string, window units.Window) (units.Window, error) {
	var firstEnd, lastEnd, firstLong sql.NullInt64
	name := column(cluster)
	err := s.one(ctx, `SELECT (SELECT min(ended) FROM sfit_jobs WHERE cluster = ?),
		(SELECT max(ended) FROM sfit_jobs WHERE cluster = ?)`, []any{name, name}, &firstEnd, &lastEnd)
	if err != nil || !firstEnd.Valid {
		return units.Window{}, err
	}
	first := firstEnd.Int64 - longJob
	if window.Since.Unix() < first {
		query := fmt.Sprintf("SELECT min(began) FROM %s WHERE cluster = ? AND ended - began > %d",
			s.from("sfit_jobs", "sfit_jobs_long"), longJob)
		if err := s.one(ctx, query, []any{name}, &firstLong); err != nil {
			return units.Window{}, err
		}
		if firstLong.Valid {
			first = min(first, firstLong.Int64)
		}
	}
	if since := usage.Month.Around(time.Unix(first, 0)).Since; window.Since.Before(since) {
		window.Since = since
	}
	if until := usage.Month.Around(time.Unix(lastEnd.Int64, 0)).Until; window.Until.IsZero() || window.Until.After(until) {
		window.Until = until
	}
	return window, nil
}

// piece is a whole day or month, or a part of a day.
type piece struct {
	units.Window
	isWhole bool
}

// longerThanADay allows for daylight saving.
const longerThanADay = 2 * units.Day

func (p piece) isMonth() bool { return p.Until.Sub(p.Since) > longerThanADay }

// cut divides a closed window into as few pieces as it can.
func cut(window units.Window, inMonths bool) []piece {
	var pieces []piece
	for at := window.Since; at.Before(window.Until); at = pieces[len(pieces)-1].Until {
		day, month := usage.Day.Around(at), usage.Month.Around(at)
		switch {
		case inMonths && month.Since.Equal(at) && !month.Until.After(window.Until):
			pieces = append(pieces, piece{month, true})
		case day.Until.After(window.Until):
			pieces = append(pieces, piece{units.Window{Since: at, Until: window.Until}, false})
		default:
			pieces = append(pieces, piece{units.Window{Since: at, Until: day.Until}, day.Since.Equal(at)})
		}
	}
	return pieces
}
