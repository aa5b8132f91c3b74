"""Every inference rule, a line each: name, premises, conclusion, truth function, and marks.

The notation and the marks are explained in docs/rules.md, which is printed from this table.
Revision and choice are not here: they join proofs of one statement, and make no new one.
"""

from typing import Final

TABLE: Final = r"""
# Inheritance
deduction:       <M --> P>, <S --> M> |- <S --> P>  deduction
abduction:       <P --> M>, <S --> M> |- <S --> P>  abduction
induction:       <M --> P>, <M --> S> |- <S --> P>  induction
exemplification: <P --> M>, <M --> S> |- <S --> P>  exemplification
conversion:      <P --> S> |- <S --> P>  conversion

# Similarity, instances and properties
comparison:      <M --> P>, <M --> S> |- <S <-> P>  comparison
comparison:      <P --> M>, <S --> M> |- <S <-> P>  comparison
analogy:         <M --> P>, <S <-> M> |- <S --> P>  analogy
analogy:         <S --> M>, <M <-> P> |- <S --> P>  analogy
resemblance:     <M <-> P>, <S <-> M> |- <S <-> P>  resemblance
both ways:       <S --> P>, <P --> S> |- <S <-> P>  intersection
other way:       <S <-> P>, <P --> S> |- <S --> P>  conjunct_removal
one way:         <S <-> P> |- <S --> P>  asymmetry  asked
symmetry:        <S --> P> |- <S <-> P>  symmetry  asked
single member:   <S --> {P}> |- <S <-> {P}>  identity
single member:   <[S] --> P> |- <[S] <-> P>  identity
single member:   <S <-> {P}> |- <S --> {P}>  identity
single member:   <[S] <-> P> |- <[S] --> P>  identity
unwrapping:      <{S} <-> {P}> |- <S <-> P>  identity
unwrapping:      <[S] <-> [P]> |- <S <-> P>  identity
wrapping:        <S <-> P> |- <{S} <-> {P}>  structural  asked
wrapping:        <S <-> P> |- <[S] <-> [P]>  structural  asked

# Sets, intersections and differences
intersection:    <M --> P>, <M --> Q> |- <M --> (&,P,Q)>  intersection  composes
union:           <M --> P>, <M --> Q> |- <M --> (|,P,Q)>  union  composes
difference:      <M --> P>, <M --> Q> |- <M --> (-,P,Q)>  difference  composes
intersection:    <P --> M>, <Q --> M> |- <(|,P,Q) --> M>  intersection  composes
union:           <P --> M>, <Q --> M> |- <(&,P,Q) --> M>  union  composes
difference:      <P --> M>, <Q --> M> |- <(~,P,Q) --> M>  difference  composes
elimination:     <M --> (&,P,Q)>, <M --> P> |- <M --> Q>  conjunct_removal
elimination:     <M --> (|,P,Q)>, <M --> P> |- <M --> Q>  disjunct_removal
elimination:     <M --> (-,P,Q)>, <M --> P> |- <M --> Q>  minuend_removal
elimination:     <M --> (-,P,Q)>, <M --> Q> |- <M --> P>  subtrahend_removal
elimination:     <(|,P,Q) --> M>, <P --> M> |- <Q --> M>  conjunct_removal
elimination:     <(&,P,Q) --> M>, <P --> M> |- <Q --> M>  disjunct_removal
elimination:     <(~,P,Q) --> M>, <P --> M> |- <Q --> M>  minuend_removal
elimination:     <(~,P,Q) --> M>, <Q --> M> |- <P --> M>  subtrahend_removal
decomposition:   <M --> (&,P,Q)> |- <M --> P>  structural
decomposition:   <M --> (-,P,Q)> |- <M --> P>  structural
decomposition:   <M --> (-,P,Q)> |- <M --> Q>  structural_negation
decomposition:   <(|,P,Q) --> M> |- <P --> M>  structural
decomposition:   <(~,P,Q) --> M> |- <P --> M>  structural
decomposition:   <(~,P,Q) --> M> |- <Q --> M>  structural_negation
composition:     <M --> P> |- <M --> (|,P,Q)>  structural  asked
composition:     <M --> Q> |- <M --> (-,P,Q)>  structural_negation  asked
composition:     <P --> M> |- <(&,P,Q) --> M>  structural  asked
composition:     <Q --> M> |- <(~,P,Q) --> M>  structural_negation  asked
both sides:      <S --> P> |- <(&,S,M) --> (&,P,M)>  structural  asked
both sides:      <S --> P> |- <(|,S,M) --> (|,P,M)>  structural  asked
both sides:      <S --> P> |- <(-,S,M) --> (-,P,M)>  structural  asked
both sides:      <S --> P> |- <(-,M,P) --> (-,M,S)>  structural  asked
both sides:      <S --> P> |- <(~,S,M) --> (~,P,M)>  structural  asked
both sides:      <S --> P> |- <(~,M,P) --> (~,M,S)>  structural  asked

# Products and images
transformation:  <(*,S,..Z) --> R> |- <S --> (/,R,_,..Z)>  identity  composes
transformation:  <S --> (/,R,_,..Z)> |- <(*,S,..Z) --> R>  identity
transformation:  <R --> (*,P,..Z)> |- <(\,R,_,..Z) --> P>  identity  composes
transformation:  <(\,R,_,..Z) --> P> |- <R --> (*,P,..Z)>  identity
both sides:      <S --> P> |- <(*,S,..Z) --> (*,P,..Z)>  structural  asked
both sides:      <S <-> P> |- <(*,S,..Z) --> (*,P,..Z)>  structural  asked
both sides:      <S <-> P> |- <(*,S,..Z) <-> (*,P,..Z)>  structural  asked
both sides:      <S --> P> |- <(/,S,_,..Z) --> (/,P,_,..Z)>  structural  asked
both sides:      <S --> P> |- <(\,S,_,..Z) --> (\,P,_,..Z)>  structural  asked
both sides:      <S --> P> |- <(/,R,P,..Z) --> (/,R,S,..Z)>  structural  asked
both sides:      <S --> P> |- <(\,R,P,..Z) --> (\,R,S,..Z)>  structural  asked

# Negation, conjunction and disjunction
negation:        (--,P) |- P  negation
negation:        P |- (--,P)  negation  asked
conjunction:     P, Q |- (&&,P,Q)  intersection  asked
disjunction:     P, Q |- (||,P,Q)  union  asked
composition:     P |- (||,P,Q)  structural  asked
decomposition:   (&&,P,Q) |- P  structural
elimination:     (&&,P,Q), P |- Q  conjunct_removal
elimination:     (||,P,Q), P |- Q  disjunct_removal

# Implication and equivalence
deduction:       <M ==> P>, <S ==> M> |- <S ==> P>  deduction
abduction:       <P ==> M>, <S ==> M> |- <S ==> P>  abduction
induction:       <M ==> P>, <M ==> S> |- <S ==> P>  induction
exemplification: <P ==> M>, <M ==> S> |- <S ==> P>  exemplification
conversion:      <P ==> S> |- <S ==> P>  conversion
comparison:      <M ==> P>, <M ==> S> |- <S <=> P>  comparison
comparison:      <P ==> M>, <S ==> M> |- <S <=> P>  comparison
analogy:         <M ==> P>, <S <=> M> |- <S ==> P>  analogy
analogy:         <S ==> M>, <M <=> P> |- <S ==> P>  analogy
resemblance:     <M <=> P>, <S <=> M> |- <S <=> P>  resemblance
both ways:       <S ==> P>, <P ==> S> |- <S <=> P>  intersection
other way:       <S <=> P>, <P ==> S> |- <S ==> P>  conjunct_removal
one way:         <S <=> P> |- <S ==> P>  asymmetry  asked
symmetry:        <S ==> P> |- <S <=> P>  symmetry  asked
contraposition:  <S ==> P> |- <(--,P) ==> (--,S)>  contraposition  asked
contraposition:  <(--,S) ==> P> |- <(--,P) ==> S>  contraposition  asked
contraposition:  <S ==> (--,P)> |- <P ==> (--,S)>  contraposition  asked
intersection:    <M ==> P>, <M ==> Q> |- <M ==> (&&,P,Q)>  intersection  composes
union:           <M ==> P>, <M ==> Q> |- <M ==> (||,P,Q)>  union  composes
intersection:    <P ==> M>, <Q ==> M> |- <(||,P,Q) ==> M>  intersection  composes
union:           <P ==> M>, <Q ==> M> |- <(&&,P,Q) ==> M>  union  composes
elimination:     <M ==> (&&,P,Q)>, <M ==> P> |- <M ==> Q>  conjunct_removal
elimination:     <M ==> (||,P,Q)>, <M ==> P> |- <M ==> Q>  disjunct_removal
elimination:     <(||,P,Q) ==> M>, <P ==> M> |- <Q ==> M>  conjunct_removal
decomposition:   <M ==> (&&,P,Q)> |- <M ==> P>  structural
decomposition:   <(||,P,Q) ==> M> |- <P ==> M>  structural

# Conditional rules
detachment:      <S ==> P>, S |- P  deduction
detachment:      <(&&,S,C) ==> P>, S |- <C ==> P>  deduction
explanation:     <S ==> P>, P |- S  abduction
equivalent:      S, <S <=> P> |- P  analogy
conditional deduction: <(&&,M,C) ==> P>, <S ==> M> |- <(&&,S,C) ==> P>  deduction
conditional induction: <(&&,M,C) ==> P>, <M ==> S> |- <(&&,S,C) ==> P>  induction
conditional abduction: <C ==> P>, <(&&,S,C) ==> P> |- S  abduction
conditional abduction: <(&&,C,Q) ==> P>, <(&&,C,S) ==> P> |- <S ==> Q>  abduction

# Introducing and eliminating variables
rule induction:  <M --> P>, <M --> S> |- <<$1 --> S> ==> <$1 --> P>>  induction  composes
rule induction:  <P --> M>, <S --> M> |- <<S --> $1> ==> <P --> $1>>  induction  composes
rule comparison: <M --> P>, <M --> S> |- <<$1 --> S> <=> <$1 --> P>>  comparison  composes
rule comparison: <P --> M>, <S --> M> |- <<S --> $1> <=> <P --> $1>>  comparison  composes
rule induction:  P, <M --> S> |- <<M --> S> ==> P>  induction  composes  M:$
rule induction:  P, S |- <S ==> P>  induction  tallied
rule comparison: P, S |- <S <=> P>  comparison  tallied
existence:       P, <M --> S> |- (&&,<M --> S>,P)  intersection  composes  M:#
existence:       <P --> M>, <S --> M> |- (&&,<S --> #1>,<P --> #1>)  intersection  composes
existence:       (&&,P,Q) |- (&&,P,Q)  identity  tallied
instantiation:   (&&,S,P), S |- P  anonymous_analogy  binds#
instantiation:   <C ==> (&&,S,P)>, S |- <C ==> P>  anonymous_analogy  binds#
detachment:      (&&,<S ==> P>,C), S |- (&&,P,C)  deduction
instantiation:   <S ==> P> |- <S ==> P>  identity  asked  particular
instantiation:   <S <=> P> |- <S <=> P>  identity  asked  particular

# Temporal syllogisms
deduction:       <M =/> P>, <S =/> M> |- <S =/> P>  deduction
deduction:       <M =|> P>, <S =/> M> |- <S =/> P>  deduction
deduction:       <M =/> P>, <S =|> M> |- <S =/> P>  deduction
deduction:       <M =|> P>, <S =|> M> |- <S =|> P>  deduction
deduction:       <M =\> P>, <S =\> M> |- <S =\> P>  deduction
deduction:       <M =|> P>, <S =\> M> |- <S =\> P>  deduction
deduction:       <M =\> P>, <S =|> M> |- <S =\> P>  deduction
abduction:       <P =|> M>, <S =|> M> |- <S =|> P>  abduction
abduction:       <P =\> M>, <S =/> M> |- <S =/> P>  abduction
abduction:       <P =/> M>, <S =\> M> |- <S =\> P>  abduction
induction:       <M =|> P>, <M =|> S> |- <S =|> P>  induction
induction:       <M =/> P>, <M =\> S> |- <S =/> P>  induction
induction:       <M =\> P>, <M =/> S> |- <S =\> P>  induction
exemplification: <P =|> M>, <M =|> S> |- <S =|> P>  exemplification
exemplification: <P =/> M>, <M =/> S> |- <S =\> P>  exemplification
exemplification: <P =\> M>, <M =\> S> |- <S =/> P>  exemplification
conversion:      <P =|> S> |- <S =|> P>  conversion  asked
conversion:      <P =/> S> |- <S =\> P>  conversion  asked
conversion:      <P =\> S> |- <S =/> P>  conversion  asked
comparison:      <M =|> P>, <M =|> S> |- <S <|> P>  comparison
comparison:      <P =|> M>, <S =|> M> |- <S <|> P>  comparison
comparison:      <M =/> P>, <M =\> S> |- <S </> P>  comparison
analogy:         <M =/> P>, <S <|> M> |- <S =/> P>  analogy
analogy:         <S =/> M>, <M <|> P> |- <S =/> P>  analogy
analogy:         <M =|> P>, <S <|> M> |- <S =|> P>  analogy
analogy:         <S =|> M>, <M <|> P> |- <S =|> P>  analogy
analogy:         <M =/> P>, <S </> M> |- <S =/> P>  analogy
analogy:         <S =/> M>, <M </> P> |- <S =/> P>  analogy
resemblance:     <M <|> P>, <S <|> M> |- <S <|> P>  resemblance
resemblance:     <M </> P>, <S </> M> |- <S </> P>  resemblance
both ways:       <S =|> P>, <P =|> S> |- <S <|> P>  intersection
both ways:       <S =/> P>, <P =\> S> |- <S </> P>  intersection

# Temporal conditions
conjunction:     P, Q |- (&|,P,Q)  intersection  asked
decomposition:   (&|,P,Q) |- P  structural
detachment:      <S =/> P>, S |- P  deduction
detachment:      <S =|> P>, S |- P  deduction
detachment:      <S =\> P>, S |- P  deduction
detachment:      <(&/,S,C) =/> P>, S |- <C =/> P>  deduction
explanation:     <S =/> P>, P |- S  abduction
explanation:     <S =|> P>, P |- S  abduction
explanation:     <S =\> P>, P |- S  abduction
equivalent:      S, <S <|> P> |- P  analogy
equivalent:      S, <S </> P> |- P  analogy
equivalent:      P, <S </> P> |- S  analogy
conditional induction: <C =/> P>, S |- <(&/,S,C) =/> P>  induction  asked
conditional deduction: <(&/,M,C) =/> P>, <S =/> M> |- <(&/,S,C) =/> P>  deduction
"""
