-- One row per title, in order, with its article: the title itself, or where it redirects to.
select coalesce(redirects.article, titles.title) as article
from $titles as titles
left join $redirects as redirects on titles.title = redirects.title
order by titles.position
