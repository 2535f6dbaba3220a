#include "report/html/style.h"

const char *html_class(Meaning meaning)
{
    static const char *const classes[MEANING_COUNT] = {
        "plain", "quiet", "worse", "better", "warning", "failure", "running", "a", "b", "heading"};
    return classes[meaning];
}

const char html_style[] =
    ":root{color-scheme:light dark;--page:#fff;--ink:#1f2328;--quiet:#636c76;--rule:#d8dee4;"
    "--panel:#f6f8fa;--worse:#c4262e;--better:#16793a;--warning:#946300;--running:#0a7285;"
    "--a:#1c66d4;--b:#c2560c}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#0f1319;--ink:#e4eaf1;--quiet:#939ca7;"
    "--rule:#30363d;--panel:#181e26;--worse:#ff7b72;--better:#56d364;--warning:#e3b341;"
    "--running:#56d4dd;--a:#6cb2ff;--b:#ffa657}}\n"
    "body{max-width:96rem;margin:0 auto;padding:1.5rem;background:var(--page);color:var(--ink);"
    "font:14px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}\n"
    "h1,h2{margin:0;font-size:1.45rem}h1{margin-bottom:1rem}\n"
    "h3{margin:1.8rem 0 .5rem;font-size:1.1rem}h4{margin:0 0 .3rem;font-size:1em}\n"
    "p{margin:.3rem 0}ul{margin:.6rem 0;padding-left:1.3rem}a{color:inherit}\n"
    "article{margin-bottom:3rem}\n"
    "header{padding:.8rem 1.1rem;border-left:6px solid;border-radius:6px;background:var(--panel)}\n"
    "header p,.plain{color:var(--ink)}h2 small{margin-left:.6rem;font-weight:400}\n"
    ".scroll{overflow-x:auto}table{border-collapse:collapse;font-size:13px;font-variant-numeric:"
    "tabular-nums}\n"
    "th,td{padding:0 .5rem;height:26px;border-bottom:1px solid var(--rule);text-align:left;"
    "white-space:nowrap}\n"
    "th{color:var(--quiet);font-weight:600}tbody tr:hover{background:var(--panel)}\n"
    ".number{text-align:right}td.long{white-space:normal;min-width:14rem}\n"
    "td small{display:block;min-width:24rem;font-size:11px;line-height:1.3;white-space:normal}\n"
    "td a{text-decoration-color:var(--rule);text-underline-offset:3px}\n"
    "details{border-bottom:1px solid var(--rule)}summary{padding:.4rem 0;cursor:pointer}\n"
    ".pane{columns:24rem;column-gap:2rem;padding-top:.4rem}\n"
    ".pane section{break-inside:avoid;padding-bottom:1.1rem}.wide{column-span:all}\n"
    /* Reversed, so that a long log opens at its end. */
    ".log{display:flex;flex-direction:column-reverse;max-height:24rem;overflow-y:auto}\n"
    "pre{margin:.3rem 0;padding:.7rem;border-radius:6px;background:var(--panel);font-size:12px;"
    "white-space:pre-wrap}\n"
    "footer{padding-top:1rem;border-top:1px solid var(--rule);color:var(--quiet)}\n"
    "svg{display:block;overflow:visible}.chart{max-width:30rem}\n"
    "text{fill:var(--quiet);font-size:11px;font-weight:400}tspan,.solid{fill:currentColor}\n"
    ".line,.curve{fill:none;stroke:currentColor;stroke-width:2;stroke-linejoin:round}\n"
    ".curve{stroke-width:1.5}.dense{stroke-width:.8;opacity:.8}\n"
    ".area{fill:currentColor;fill-opacity:.28;stroke:currentColor}\n"
    ".axis{stroke:var(--quiet)}.band{fill:var(--quiet);opacity:.16}\n"
    ".marker{stroke:var(--ink);stroke-dasharray:3 3}\n"
    ".quiet{color:var(--quiet)}.worse,.failure{color:var(--worse)}.better{color:var(--better)}\n"
    ".warning{color:var(--warning)}.running{color:var(--running)}\n"
    ".a{color:var(--a)}.b{color:var(--b)}.heading,.failure,td.worse,td.better{font-weight:600}\n";
