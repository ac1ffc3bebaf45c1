import type { CueLanguage } from './cues';

const WE = "(?:we|you)(?:'ll| will)?";
const OBJECT = '(?:it|that|this|them|those)';

export const ENGLISH: CueLanguage = {
  name: 'English',
  standing: `always|never|whenever|from (?:now|this point)|from (?:here|today) (?:on|onwards?|out)|(?:going|moving) forward|henceforth|
    in future|at all times|as a rule|(?:ground|house) rules?|^rules?(?= ?:)|for the rest of|until (?:I|further)|under no circumstances`,
  binding: `in the future|after (?:that|this)|(?:every|each|any) ?time|by default|rules?(?= ?:| is| are| here| for)|conventions?|policy|invariant|
    throughout|across the board|for good|permanently|
    nobody|no one|(?:isn't|aren't) (?:allowed|permitted|to)|(?:you|we)'re not to|let's not|(?<=please |, )no (?!idea|problem|worries|need|wait|matter|longer)[\\w-]+ \\w+|
    (?:past|through) me|my go-ahead|(?:ask|check)(?: me)? (?:first|before)|wait for (?:me|my)|hold off|\\d+ \\w+ (?:max|tops)|a maximum of|
    ^(?:when|if|before|once) (?:you|we) (?!need|want|can|could|have|think|look|are done|'re done|\\w+ed\\b)[^,]{3,80},|as you go|to the letter|
    must(?:n't)?|(?<!\\bI )(?:shouldn't|should not|can't|can ?not|may not|(?:has|have)(?: got)? to)|not allowed|forbidden|
    banned|prohibited|mandatory|required?|remember to|^stop \\w+ing|avoid|refrain|off[ -]limits|hands off|read-only|frozen|
    ^no (?!idea|problem|worries|thanks|need|i |it |that|this|the |we |you |wait|not )\\w+|no new|
    (?<=^|[,;:(–—-] ?|\\b(?:we|you|and|but|so|please|just|also|then) )(?:don't|dont|do not|won't)(?! (?:know|think|see|understand|mind|remember|get|have|worry|need|seem))|
    (?<!\\b(?:there's|there is|there are|I|the|if|not) |^it )only|exclusively|nothing (?:but|gets|goes|from|outside)|unless|
    (?<!\\b(?:I|it|to) )keep(?! going| getting)|stays?|remains?|treat|stay (?:away|out|under|within|below)|
    leave .{1,40} (?:alone|untouched|as (?:it )?is)|(?:is|are) (?:not to be|to be|reserved|held out)|
    at (?:most|least)|(?:no|nothing|not|none) (?:\\w+ )?(?:(?:more|longer|larger|bigger|fewer|less) than|over|above|beyond)|
    (?:cap|limit) (?:\\w+ ){0,3}(?:at|to)|(?:ask|check with|tell|consult) me (?:first|before)|my (?:approval|sign-off|permission)|
    ^(?:(?:and|also|so),? )?(?:any|every|all|each|anything|everything) (?!I |right|good|done).{0,70}\\b(?:is|are|gets?|go(?:es)?|needs?|should|uses?|comes?|carries|has|have)`,
  wishing: `(?<!for |on |where )(?:each|every)(?! of)|(?:on|for|in) everything|everywhere|(?<!\\b(?:I|that|it) |\\b(?:where|what|how|whether) .{0,40})should|ought to|(?<!\\b(?:I|we|you)(?: also| still)? )needs? to|make sure|ensure|be sure|supposed to`,
  general: `all|every|everything|each|any|everywhere|anything|^(?:the )?\\w{3,}[^s ]s (?:should|need|ought)`,
  deciding: `^(?:\\w+ )?\\w{3,}s (?:(?:are|get) \\w+ed(?= (?:as|to|in|with|over|under|by) |,)|are \\d)|^(?!no\\b|it\\b|th|if?\\b)[\\w ]{6,40}(?:, not| rather than) \\w+|^follow|
    agreed|decided?|go(?:ing)? with|stick(?:ing)? (?:to|with)|switch(?:ing)? to|settled?|prefer|standardi[sz]e on|
    (?:is|are|as) (?:the|our) (?:spec|specification|standard|default|reference|source of truth|ground truth|authority)|
    (?:we|I) (?:would )?(?:only )?want (?:all|every|no)|(?<=^|[,;:] )(?:(?:please|let's|${WE}|\\w+s|and|also|just) )?use|
    (?:goes|go|lives?|belongs?) (?:in|into|under)(?= \\S*/)|use .{1,40}, (?:not|no)`,
  passing: `right now|just yet|for the moment|this time|this once|just once|for a (?:quick|moment|second|minute)|temporarily|
    (?:only|just) (?:an? )?(?:sketch|describe|explain|tell|outline|plan|answer|think|look)\\w*|(?:sketch|outline|plan|description) only|
    (?:don't|do not|no|nothing).{0,40}\\b(?:yet|start)|
    (?:don't|do not) (?:implement|build|write|code|change|touch|do|edit) (?:anything|it|any of it|(?:any )?code)|no code(?= ?[.,]|$)`,
  musing: `^(?:\\w+, )?(?:I (?:think|guess|suppose|feel|wonder|believe|see|hope)|it (?:seems|looks)|maybe|perhaps|not sure)|
    (?:that|this) should never happen|(?:can|could) (?:never|only)|never ?mind(?= ?[.,!]|$)|(?:I|I've|it|you) (?:always|never)`,
  lifting: `(?:is|are|'s) (?:now )?(?:off(?![ -]limits)|lifted|gone|dropped|over|cancell?ed|void|obsolete|dead|scrapped)|(?<!(?:n't|\\bnot|never|\\bI) )forget|
    (?:no longer|doesn't|don't|does not) (?:appl(?:y|ies)|holds?|stands?|matters?)|scratch that|scrap|disregard|never ?mind|out of scope|no more \\S+ (?:limit|cap|rule)|
    (?:drop|lift|remove|ignore|cancel|relax|withdraw)(?:ing|ping)? (?:the|that|my|our) .{0,40}(?:rule|limit|cap|restriction|requirement|constraint|ban|ceiling)|
    ignore what I said|I take (?:that|it) back`,
  permitting: `(?:you|we)(?: can| may|'re free to| are free to) (?:now|stop|go ahead|.{1,60}\\b(?:now|again|without|after all|freely|from (?:now|here)|on your own))|
    feel free|go ahead and .{1,60}(?:on your own|yourself|without|from now)|no (?:longer )?need (?:to|for)|(?:don't|do not|no longer) (?:have|need) to|needn't|(?:is|are|'s) (?:now )?(?:fine|ok|okay|allowed) (?:now|again|after all)|
    (?:is|are) now (?:fine|ok|okay|allowed)|(?<=^|[,;:] )(?:stop|quit) (?:waiting|asking)`,
  allowing: `(?:you|we) (?:can|may)(?!'t| not)`,
  gating: `only (?:\\w+ ){0,3}(?:when|if|after)|unless|until|when I`,
  conditional: `when|whenever|after|once|as soon as`,
  changing: `instead|rather than|no longer|any ?more|changed? (?:of plans?|my mind)|on second thoughts?|after all|make (?:it|that)|
    switch(?:ing)? (?:to|from|back)|(?:raise|lower|increase|decrease|bump|reduce)|new (?:rule|limit)|replaces?|(?:go|move) (?:up |back )?to(?= \\d| \\w+ \\w+s)`,
  excepting: `except|exception|but only|(?:only|just) for|apart from|other than`,
  undoing: `(?:revert|undo) ${OBJECT}|(?:put|change|roll|switch|set) ${OBJECT} back|roll ?back|I (?:undid|reverted)|^revert|^undo`,
  negating: `not|no|nothing|nobody|never|don't|dont|cannot|can't|avoid|stop|without|mustn't|shouldn't`,
  correcting: `can't be (?:right|true|correct)|(?:looks?|seems?) off|over(?:stat|claim|sell)\\w*|cheating|^too \\w+|
    (?:isn't|aren't|is not) (?:right|correct|valid|fair|honest|true|what|acceptable)|(?<=^|but |so )you \\w+ed (?:the|my|a|our|on|it)|
    ^(?:no|nope|wrong|wait|stop|hold on|hang on)(?=[.,!:]| -)|(?:that|this|it)(?:'s| is| was) (?:not|wrong|incorrect|too|broken|misleading)|
    (?<=^|[,:] |but )(?:that|this|it) (?:isn't|wasn't|doesn't|didn't|does not|can't be|broke)|not what I|I (?:said|asked|meant|told you)|
    you(?:'ve| have)? (?:just )?(?:broke|broken|missed|forgot|forgotten|ignored|over[a-z]+ed|mis[a-z]+(?:ed|read|stood)|didn't|did not|haven't|shouldn't|weren't|(?:messed|screwed|fucked))|
    why did you|re-?do|(?:try|do (?:it|that|this)) again|start over|still (?:fails|failing|broken|wrong|not|doesn't|looks|crashes|the same)|
    (?:is|are|looks?) (?:wrong|incorrect|misleading|broken|suspicious)|mistake|(?:doesn't|does not|didn't) work`,
  accepting: `y|yes|yeah|yep|yup|ok|okay|sure|right|agreed?|approved?|fine|good|great|perfect|lgtm|sounds (?:good|right)|
    looks (?:good|right)|makes sense|works for me|alright|all right|correct|exactly|confirmed|go|proceed|continue|carry on|
    keep going|ship it|both|I agree|(?:please |let's )(?:go|proceed|continue)|(?:please |let's )?(?:start|begin)(?= implementing| with that|\\W*$)|
    (?:implement|apply|try) (?:it|that|them)|(?:please |just |let's )?do (?:it|that|so|this|both)|(?:option|plan|approach) \\w|
    the (?:first|second|third|last|former|latter)`,
  declining: `no|nope|nah|neither|not now`,
  proposing: `I(?: could| would|'d| can| suggest| propose| recommend)|(?:shall|should) (?:I|we)|want me to|would you like|we could|
    my (?:proposal|suggestion|recommendation|plan)|it would take`,
  pondering: `(?:what|how) would|what if|if we (?:wanted|were)|would it take|sketch|outline|hypothetically|propose|(?:a|the|your) plan (?:for|on|to)`,
  creating: `write|create|add|make|save|put|generate|produce|output|export|build|new|name[ds]?|call(?:ed)?|rename|move|copy|store|into|to|as|draft|implement`,
  guarding: `read-only|off[ -]limits|hands off|frozen|untouched|unchanged|leave .{1,60} (?:alone|as (?:it )?is)|
    (?:never|not|don't|without) (?:ever |be )?(?:touch|edit|modif|chang|alter|overwrit)\\w*`,
  numbers: `two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|fifty|hundred|thousand`,
  filler: `the and but for nor not are was were been being has have had does did doing done will would can could may might must shall
    should this that these those there here then than too very just also only all any each every some none both with without
    from into onto over under about after before when whenever while where what which who how why you your our ours its
    they them their don isn aren doesn didn won never always ever now again anymore longer more less most least please actually
    instead rather still yet even let lets get gets got use uses used using make makes made keep keeps stay stays need needs want wants
    run runs file files code work thing things one ones way new old add write stop off out going forward rule rules limit sure
    think thinks like fine okay happen happens nothing anything everything forget mind`,
};
